<script lang="ts">
  import { untrack } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import { isComposing } from '../lib/keys';
  import type { ChatInfo } from '../lib/protocol';
  import Callout from '../parts/Callout.svelte';
  import FormDialog from '../parts/FormDialog.svelte';
  import { Task } from '../state/remote.svelte';

  let { chat, onclose }: { chat: ChatInfo; onclose: () => void } = $props();
  const task = new Task();
  let title = $state(untrack(() => chat.title));

  const rename = () => dispatch('RenameChat', { chat: chat.id, title }).then(onclose);
</script>

<FormDialog
  title="Rename this chat"
  width={400}
  action="Rename"
  disabled={!title.trim()}
  onsubmit={() => task.run(rename)}
  {onclose}
>
  <input
    class="field"
    aria-label="Title"
    dir="auto"
    maxlength="60"
    bind:value={title}
    {@attach (field) => queueMicrotask(() => field.select())}
    onkeydown={(event) => event.key === 'Enter' && isComposing(event) && event.preventDefault()}
  />
  {#if task.error}<Callout title="The chat was not renamed" text={task.error} />{/if}
</FormDialog>
