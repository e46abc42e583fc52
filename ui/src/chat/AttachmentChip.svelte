<!-- One attachment, which opens to exactly what the model gets of it. -->
<script lang="ts">
  import { FileText, Folder, TriangleAlert, X } from 'lucide';
  import { dispatch } from '../lib/bridge';
  import type { Attachment } from '../lib/protocol';
  import { visible } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import Icon from '../parts/Icon.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import Modal from '../parts/Modal.svelte';
  import Scroller from '../parts/Scroller.svelte';
  import { Remote } from '../state/remote.svelte';

  let { attachment, remove }: { attachment: Attachment; remove?: () => void } = $props();
  const { path, text, images, unread } = $derived(attachment);
  const name = $derived(visible(attachment.name));
  const blobs = $derived(images.map(({ blob }) => blob).join(' '));
  const pictures = new Remote(() =>
    Promise.all(blobs.split(' ').map((blob) => dispatch('ReadImage', { blob }))),
  );
  let open = $state(false);

  $effect(() => void (blobs && pictures.load()));
</script>

<li class="row">
  <button
    class="row chip"
    aria-haspopup="dialog"
    title={visible(path ?? name)}
    onclick={() => (open = true)}
  >
    <span class={['face', { warn: unread }]}>
      {#if pictures.value}
        <img src={pictures.value[0]} alt="" draggable="false" />
      {:else}
        <Icon of={unread ? TriangleAlert : name.endsWith('/') ? Folder : FileText} />
      {/if}
    </span>
    <bdi class="clip">{name}</bdi>
    {#if unread}<span class="badge warn">Name only</span>{/if}
  </button>
  {#if remove}
    <IconButton icon={X} small label="Remove {name}" onclick={remove} />
  {/if}
  {#if open}
    <Modal label={name} onclose={() => (open = false)}>
      {#snippet bar()}
        <span class="grow clip">What the model gets of <bdi>{visible(path ?? name)}</bdi></span>
      {/snippet}
      <Scroller label="Content">
        <div class="stack content">
          {#if pictures.error}
            <Callout title="Could not load the picture" text={pictures.error} />
          {/if}
          {#each pictures.value ?? [] as src, index (index)}<img {src} alt={name} />{/each}
          {#if text}<pre class="verbatim">{text}</pre>{/if}
        </div>
      </Scroller>
    </Modal>
  {/if}
</li>

<style>
  li {
    --view-height: calc(100vh - 110px);
    gap: 0;
    max-width: min(260px, 100%);
    padding-inline-end: 4px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sunken);
  }

  .chip {
    min-width: 0;
    padding: 4px;
    padding-inline-end: 6px;
    border-radius: inherit;
    font-size: var(--text-sm);
  }

  .face {
    display: grid;
    flex: none;
    place-items: center;
    width: 32px;
    height: 32px;
    overflow: hidden;
    border-radius: var(--radius-sm);
    background: var(--selected);
  }

  .face img {
    width: 32px;
    height: 32px;
    object-fit: cover;
  }

  .content {
    width: 720px;
    max-width: 100%;
    padding: 4px 12px 12px;
  }

  .content img {
    align-self: center;
    max-width: 100%;
  }

  pre {
    unicode-bidi: plaintext;
  }
</style>
