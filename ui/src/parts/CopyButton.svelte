<script lang="ts">
  import { Check, Copy } from 'lucide';
  import { notices } from '../state/notices.svelte';
  import IconButton from './IconButton.svelte';

  let { text, label }: { text: string; label: string } = $props();
  let copied = $state(false);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      copied = true;
      setTimeout(() => (copied = false), 1500);
    } catch {
      notices.failure = 'The clipboard refused the text. Select it and copy it by hand.';
    }
  }
</script>

<IconButton
  icon={copied ? Check : Copy}
  small
  label={copied ? 'Copied' : label}
  title={label}
  onclick={copy}
/>
