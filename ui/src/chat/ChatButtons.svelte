<!-- The open chat's buttons in the title bar. -->
<script lang="ts">
  import { PanelRight } from 'lucide';
  import type { ChatInfo } from '../lib/protocol';
  import IconButton from '../parts/IconButton.svelte';
  import MenuButton from '../parts/MenuButton.svelte';
  import { useApp } from '../state/app.svelte';
  import { chatActions } from './actions';

  let { info }: { info: ChatInfo } = $props();
  const app = useApp();
</script>

{#if info.title}<MenuButton label="This chat" items={() => chatActions(app, info)} />{/if}
<IconButton
  icon={PanelRight}
  label="Side panel"
  aria-expanded={app.panel.shown(info.id) !== undefined}
  title="Previews, tasks, changed files, processes, browser and desk"
  disabled={app.panel.held(info.id) !== undefined}
  onclick={() => app.panel.toggle(info.id)}
/>
