<script lang="ts">
  import { dispatch } from '../lib/bridge';
  import { inView } from '../lib/in-view';
  import type { ImageRef } from '../lib/protocol';
  import Callout from '../parts/Callout.svelte';
  import Modal from '../parts/Modal.svelte';
  import Scroller from '../parts/Scroller.svelte';
  import { Remote } from '../state/remote.svelte';

  /** A `large` one is to be read where it stands, as a chart is. */
  let { image, label, large }: { image: ImageRef; label: string; large?: boolean } = $props();
  const [widest, highest] = $derived(large ? [700, 440] : [360, 220]);
  const source = new Remote(() => dispatch('ReadImage', { blob: image.blob }));
  const width = $derived(
    Math.round(image.width * Math.min(1, widest / image.width, highest / image.height)),
  );
  let enlarged = $state(false);
  let actualSize = $state(false);
</script>

{#if source.error}
  <Callout title="Could not load the picture" text={source.error} retry={source.load} />
{:else}
  <!-- Its room is kept from the start, so that nothing jumps when it arrives. -->
  <button
    class="panel thumbnail"
    aria-label="Enlarge picture"
    style:width="{width}px"
    style:aspect-ratio="{image.width} / {image.height}"
    onclick={() => (enlarged = true)}
    {@attach inView(() => source.value ?? source.load())}
  >
    {#if source.value}<img src={source.value} alt={label} draggable="false" />{/if}
  </button>
{/if}

{#if enlarged}
  <Modal {label} onclose={() => (enlarged = false)}>
    {#snippet bar()}
      <span class="grow clip">{label}</span>
      <button class="button quiet small" onclick={() => (actualSize = !actualSize)}>
        {actualSize ? 'Fit to window' : 'Actual size'}
      </button>
    {/snippet}
    <div class={['large', { actualSize }]}>
      <Scroller label="Picture"><img src={source.value} alt={label} /></Scroller>
    </div>
  </Modal>
{/if}

<style>
  .thumbnail {
    display: block;
    min-width: 24px;
    max-width: 100%;
    min-height: 24px;
    background: var(--sunken);
    box-shadow: var(--shadow-sm);
    cursor: zoom-in;
  }

  .thumbnail img {
    display: block;
    width: 100%;
  }

  .large {
    --view-height: calc(100vh - 72px);
  }

  .large img {
    display: block;
    margin-inline: auto;
  }

  .large:not(.actualSize) img {
    max-width: 100%;
    max-height: var(--view-height);
  }
</style>
