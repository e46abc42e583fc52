<!-- What a run would change. Nothing is changed to find that out. -->
<script lang="ts">
  import { onMount, type Snippet } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import { visible } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import Capped from '../parts/Capped.svelte';
  import Loading from '../parts/Loading.svelte';
  import { Remote } from '../state/remote.svelte';
  import Sentence from './Sentence.svelte';

  interface Props {
    name: string;
    params?: Record<string, string>;
    /** For each row of its table that is still to do. */
    table?: boolean;
    /** The buttons, which come once there is something to judge. */
    children: Snippet;
  }

  let { name, params = {}, table = false, children }: Props = $props();
  const preview = new Remote(() => dispatch('PreviewRoutine', { name, params, table }));
  const FIRST_DETAILS = 6;

  onMount(preview.load);
</script>

<section class="panel stack" aria-label="Preview">
  {#if preview.value}
    {const { changes, stop } = $derived(preview.value)}
    <strong>{changes.length ? 'A run would now do this' : 'A run would now change nothing'}</strong>
    {#if changes.length}
      <div class="changes">
        <Capped items={changes} noun="change" first={12}>
          {#snippet children(shown)}
            <ul>
              {#each shown as { words, details, is_certain }, at (at)}
                <li>
                  <Sentence {words} />
                  {#if !is_certain}<span class="hint">· as far as can be known now</span>{/if}
                  {#each details.slice(0, FIRST_DETAILS) as line, nth (nth)}
                    <p class="hint clip" dir="auto"><Sentence words={line} /></p>
                  {/each}
                  {#if details.length > FIRST_DETAILS}
                    <details class="hint">
                      <summary>{details.length - FIRST_DETAILS} more lines</summary>
                      <p class="verbatim">{details.slice(FIRST_DETAILS).map(visible).join('\n')}</p>
                    </details>
                  {/if}
                </li>
              {/each}
            </ul>
          {/snippet}
        </Capped>
      </div>
    {/if}
    {#if stop}<Callout tone="warn" title="It would stop" text={stop} />{/if}
  {:else if preview.error}
    <Callout title="There is no preview" text={preview.error} />
  {:else}
    <Loading label="Looking at what a run would do…" />
  {/if}
  {#if preview.value || preview.error}<div class="row">{@render children()}</div>{/if}
</section>

<style>
  section {
    gap: 10px;
    padding: 12px 14px;
    overflow-wrap: anywhere;
  }

  ul {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 4px;
    margin: 0;
    padding-inline-start: 18px;
    list-style: disc;
  }
</style>
