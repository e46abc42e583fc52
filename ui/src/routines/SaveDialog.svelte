<script lang="ts">
  import { Plus, X } from 'lucide';
  import { untrack } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import type { ChatInfo } from '../lib/protocol';
  import { counted } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import Field from '../parts/Field.svelte';
  import FormDialog from '../parts/FormDialog.svelte';
  import Icon from '../parts/Icon.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import Loading from '../parts/Loading.svelte';
  import Scroller from '../parts/Scroller.svelte';
  import { useApp } from '../state/app.svelte';
  import { Remote, Task } from '../state/remote.svelte';
  import { toasts } from '../state/toasts.svelte';
  import Steps from './Steps.svelte';
  import { nameFrom } from './words';

  let { chat, onclose }: { chat: ChatInfo; onclose: () => void } = $props();
  const app = useApp();
  const task = new Task();
  let name = $state(untrack(() => nameFrom(chat.title)));
  let rows = $state<{ key: string; value: string }[]>([]);
  let isWritten = $state(true);
  const params = $derived(
    Object.fromEntries(
      rows.filter((row) => row.key && row.value).map((row) => [row.key, row.value]),
    ),
  );
  const draft = new Remote(() => dispatch('DraftRoutine', { chat: chat.id, params }));
  const by_model = $derived(isWritten && Boolean(draft.value?.has_writer));
  const offered = $derived(
    draft.value?.suggested.filter(([, value]) => rows.every((row) => row.value !== value)) ?? [],
  );

  $effect(() => {
    const timer = setTimeout(draft.load, Object.keys(params).length ? 250 : 0);
    return () => clearTimeout(timer);
  });

  async function save() {
    const { notes } = await dispatch('SaveRoutine', { chat: chat.id, name, params, by_model });
    notes.forEach((text) => toasts.show({ text }));
    await app.routines.load();
    onclose();
    app.showRoutine(name);
  }
</script>

<FormDialog
  title="Save as routine"
  about="It does this job again without a chat, and stops if anything has changed its meaning."
  width={620}
  action="Save routine"
  disabled={!draft.value || task.busy}
  onsubmit={() => task.run(save)}
  {onclose}
>
  <Field
    label="Name"
    name="name"
    required
    maxlength={64}
    bind:value={name}
    {@attach (field: HTMLInputElement) => queueMicrotask(() => field.select())}
  />
  {#if draft.value}
    <div class="steps">
      <Scroller label="The routine"><Steps steps={draft.value.steps} /></Scroller>
    </div>
    {#if draft.value.left_out}
      <p class="hint">
        Left out: {counted(draft.value.left_out, 'call')} that only looked, failed or led nowhere.
      </p>
    {/if}
    {#if draft.value.has_writer}
      <label class="row">
        <input type="checkbox" bind:checked={isWritten} />
        Have the assistant turn these steps into rules, so that it works on other files and rows
      </label>
    {/if}
    {#if draft.value.unsettled.length && !by_model}
      <p class="warn">
        You will be asked about {counted(draft.value.unsettled.length, 'value')} that the assistant chose
        by itself.
      </p>
    {/if}
    <strong>What should differ from run to run?</strong>
    {#each rows as row, at (at)}
      <div class="row">
        <input
          class="field"
          aria-label="Value in this chat"
          placeholder="Value in this chat"
          dir="auto"
          bind:value={row.value}
        />
        <span class="hint">becomes</span>
        <input
          class="field"
          aria-label="Parameter's name"
          placeholder="Name"
          bind:value={row.key}
        />
        <IconButton
          icon={X}
          size={14}
          label="Remove the parameter {row.key}"
          onclick={() => rows.splice(at, 1)}
        />
      </div>
    {/each}
    <div class="row offers">
      {#each offered as [key, value] (value)}
        <button class="button" type="button" onclick={() => rows.push({ key, value })}>
          <Icon of={Plus} size={13} /><bdi class="clip">{value}</bdi>
        </button>
      {/each}
      <button class="button" type="button" onclick={() => rows.push({ key: '', value: '' })}>
        <Icon of={Plus} size={13} />{offered.length || rows.length ? 'Another value' : 'A value'}
      </button>
    </div>
  {:else if !draft.error}
    <Loading label="Reading the chat…" />
  {/if}
  {#if task.busy}<Loading
      label={by_model ? 'The assistant writes it, and Deskhand tests it…' : 'Testing it…'}
    />{/if}
  {#if draft.error || task.error}<Callout
      title="It cannot be saved"
      text={draft.error || task.error}
    />{/if}
</FormDialog>

<style>
  .steps {
    --view-height: 34vh;
  }

  [type='checkbox'] {
    accent-color: var(--accent);
  }

  .offers {
    flex-wrap: wrap;

    & button {
      max-width: 100%;
    }
  }

  .hint {
    flex: none;
  }
</style>
