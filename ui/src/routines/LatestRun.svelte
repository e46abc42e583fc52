<!-- The run that is under way, or how the last one ended. -->
<script lang="ts">
  import { dispatch } from '../lib/bridge';
  import type { RunInfo } from '../lib/protocol';
  import LiveView from '../panel/LiveView.svelte';
  import Callout from '../parts/Callout.svelte';
  import Spinner from '../parts/Spinner.svelte';
  import { useApp } from '../state/app.svelte';
  import { attempt } from '../state/notices.svelte';
  import { Task } from '../state/remote.svelte';
  import Picture from '../views/Picture.svelte';
  import Reason from './Reason.svelte';
  import Result from './Result.svelte';
  import Sentence from './Sentence.svelte';
  import Status from './Status.svelte';
  import { past, saidBy, valuesOf } from './words';

  let { run }: { run: RunInfo } = $props();
  const app = useApp();
  const { chat, status, step, step_words, picture } = $derived(run);
  const underWay = $derived(run.ended_at === null);
  const browser = $derived(app.browsers.status(chat));
  const needsUser = $derived(underWay && browser.open && app.browsers.needsUser(chat));
  const takingOver = new Task();

  $effect(() => {
    if (underWay) void attempt(app.browsers.load(chat));
  });

  const takeOver = () =>
    takingOver.run(async () => app.open(await dispatch('TakeOverRun', { id: run.id })));
</script>

<section class="panel stack" aria-label="Latest run">
  <div class="row">
    {#if status === 'running'}<Spinner />{/if}
    <span role="status"><Status of={status} /></span>
    <span class="hint grow clip">
      {[past(run.started_at), run.row && `row ${run.row}`, valuesOf(run.params)]
        .filter(Boolean)
        .join(' · ')}
    </span>
    {#if status === 'waiting' && !needsUser}
      <button class="button primary" onclick={() => attempt(dispatch('AnswerRun', { chat }))}>
        Answer
      </button>
    {/if}
    {#if underWay}
      <button class="button" onclick={() => attempt(dispatch('Stop', { chat }))}>Stop</button>
    {/if}
  </div>
  {#if step && status !== 'done'}<p>
      <strong>Step {step}:</strong>
      <Sentence words={step_words} />
    </p>{/if}
  {#if saidBy(run) && !needsUser}<Reason {run} />{/if}
  {#if needsUser}
    <div class="stack live">
      {#key chat}<LiveView
          {chat}
          of="Browser"
          mine={browser.taken_over}
          request={browser.request}
        />{/key}
    </div>
  {/if}
  {#if !underWay && chat}{#key run.id}<Result {run} />{/key}{/if}
  {#if picture}{#key picture.blob}<Picture
        image={picture}
        label="What showed when it stopped"
      />{/key}{/if}
  {#if status === 'halted' && step}
    <div class="row wraps">
      <button class="button" disabled={takingOver.busy} onclick={takeOver}>
        Let the assistant take over
      </button>
      <span class="hint">It goes on from this step, and shows you the mended routine.</span>
    </div>
  {/if}
  {#if takingOver.error}<Callout
      title="The assistant could not take over"
      text={takingOver.error}
    />{/if}
</section>

<style>
  section {
    gap: 10px;
    padding: 10px 14px;
    overflow-wrap: anywhere;
  }

  .live {
    height: min(70vh, 560px);
    gap: 8px;
  }

  .wraps {
    flex-wrap: wrap;
  }
</style>
