<!-- One line. If it is too long, the folders of its last path give way, and the file's name stays. -->
<script lang="ts">
  let { text }: { text: string } = $props();
  const cut = $derived(Math.max(text.lastIndexOf('/', text.length - 2), text.lastIndexOf('\\'), 0));
</script>

<span class="line">
  {#if cut}<span class="clip start">{text.slice(0, cut)}</span>{/if}<span class="clip">
    {text.slice(cut)}
  </span>
</span>

<style>
  .line {
    display: flex;
    min-width: 0;
  }

  .clip {
    white-space: pre;
  }

  .start {
    flex-shrink: 99999;
    min-width: min(2ch, 100%);
  }
</style>
