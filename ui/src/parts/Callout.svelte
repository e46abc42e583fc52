<script lang="ts">
  import { CircleAlert, Info, TriangleAlert, type IconNode } from 'lucide';
  import type { Snippet } from 'svelte';
  import Icon from './Icon.svelte';

  interface Props {
    tone?: 'bad' | 'warn' | 'plain';
    icon?: IconNode;
    title: string;
    text?: string;
    children?: Snippet;
    actions?: Snippet;
    retry?: () => void;
  }

  let { tone = 'bad', icon, title, text, children, actions, retry }: Props = $props();
  const ICONS = { bad: CircleAlert, warn: TriangleAlert, plain: Info };
</script>

<div class="callout" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
  <span class="icon {tone}"><Icon of={icon ?? ICONS[tone]} /></span>
  <div class="words">
    <strong>{title}</strong>
    {#if text}<p class="verbatim">{text}</p>{/if}
    {@render children?.()}
  </div>
  {#if actions || retry}
    <div class="row actions">
      {@render actions?.()}
      {#if retry}<button class="button" type="button" onclick={retry}>Try again</button>{/if}
    </div>
  {/if}
</div>

<style>
  .callout {
    display: flex;
    flex-wrap: wrap;
    gap: 6px 9px;
    padding: 9px 10px 9px 12px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sunken);
    text-align: start;
  }

  [data-tone='bad'] {
    border-color: var(--bad-wash);
    background: var(--bad-wash);
  }

  [data-tone='warn'] {
    border-color: var(--warn-line);
    background: var(--warn-wash);
  }

  .icon {
    padding-top: 2px;
  }

  .words {
    flex: 1 1 180px;
    min-width: 0;
    max-height: 40vh;
    overflow-y: auto;
    color: var(--ink-soft);
  }

  strong {
    color: var(--ink);
  }

  .actions {
    margin-inline-start: auto;
    gap: 6px;
  }
</style>
