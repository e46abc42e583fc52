<script lang="ts">
  import { ShieldCheck, ShieldX } from 'lucide';
  import { onMount } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import { visible } from '../lib/words';
  import Blank from '../parts/Blank.svelte';
  import Icon from '../parts/Icon.svelte';
  import Intro from '../parts/Intro.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { attempt } from '../state/notices.svelte';
  import { Remote } from '../state/remote.svelte';
  import RuleForm from './RuleForm.svelte';

  const rules = new Remote(() => dispatch('ListRules', {}));
  let listElement = $state<HTMLElement>();
  onMount(() => void rules.load());

  async function add(allow: boolean, rule: string) {
    rules.set(await dispatch('AddRule', { allow, rule }));
  }

  async function revoke(id: number) {
    const left = await attempt(dispatch('RevokeRule', { id }));
    if (!left) return;
    rules.set(left);
    listElement?.focus();
  }
</script>

<svelte:window onfocus={rules.load} />

<Intro title="Permissions">
  What Deskhand may do without asking, and what it may never do. A rule that denies always wins.
</Intro>
<RuleForm {add} />
<Loaded remote={rules} what="the rules">
  {#snippet children(list)}
    <ul class="panel divided" aria-label="Rules" tabindex="-1" bind:this={listElement}>
      {#each list as { id, allow, rule, words, chat, chat_title } (id)}
        <li class="row">
          <span class={allow ? 'good' : 'bad'}>
            <Icon of={allow ? ShieldCheck : ShieldX} size={16} />
          </span>
          <div class="grow">
            <p>{visible(words)}</p>
            <p class="hint">
              {chat === null ? 'Always' : `Only in “${chat_title || 'New chat'}”`} ·
              <code>{visible(rule)}</code>
            </p>
          </div>
          <button class="button" aria-label="Revoke: {words}" onclick={() => revoke(id)}>
            Revoke
          </button>
        </li>
      {:else}
        <li>
          <Blank
            icon={ShieldCheck}
            title="No rules yet"
            text="Add one above, or answer a dialog with “Allow for this chat” or “Always allow”."
          />
        </li>
      {/each}
    </ul>
  {/snippet}
</Loaded>

<style>
  .row {
    gap: 12px;
    padding: 9px 10px 9px 14px;
    overflow-wrap: anywhere;
  }

  code {
    font-size: var(--text-xs);
  }
</style>
