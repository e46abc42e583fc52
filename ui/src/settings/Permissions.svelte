<script lang="ts">
  import { ShieldCheck, ShieldX } from 'lucide';
  import { onMount } from 'svelte';
  import MyFolders from '../files/MyFolders.svelte';
  import { dispatch } from '../lib/bridge';
  import { visible } from '../lib/words';
  import Blank from '../parts/Blank.svelte';
  import Icon from '../parts/Icon.svelte';
  import Intro from '../parts/Intro.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { useApp } from '../state/app.svelte';
  import { attempt } from '../state/notices.svelte';
  import { Remote } from '../state/remote.svelte';
  import { byTopic } from './rule-kinds';
  import RuleForm from './RuleForm.svelte';

  const app = useApp();
  const rules = new Remote(() => dispatch('ListRules', {}));
  let listElement = $state<HTMLElement>();
  onMount(() => void rules.load());

  $effect(() => void (rules.value && app.myFolders.load()));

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
<MyFolders onanswer={rules.load} />
<RuleForm {add} />
<Loaded remote={rules} what="the rules">
  {#snippet children(list)}
    <div class="stack" role="group" aria-label="Rules" tabindex="-1" bind:this={listElement}>
      {#each byTopic(list) as [heading, own] (heading)}
        <h3 class="subheading">{heading}</h3>
        <ul class="panel divided" aria-label={heading}>
          {#each own as { id, allow, rule, words, chat, chat_title } (id)}
            <li class="row">
              <span class={allow ? 'good' : 'bad'}>
                <Icon of={allow ? ShieldCheck : ShieldX} size={16} />
              </span>
              <div class="grow">
                <p>{visible(app.home ? words.replace(` ${app.home}/`, ' ~/') : words)}</p>
                <p class="hint">
                  {chat === null ? 'Always' : `Only in “${chat_title || 'New chat'}”`} ·
                  <code>{visible(rule)}</code>
                </p>
              </div>
              <button class="button" aria-label="Revoke: {words}" onclick={() => revoke(id)}>
                Revoke
              </button>
            </li>
          {/each}
        </ul>
      {:else}
        <div class="panel">
          <Blank
            icon={ShieldCheck}
            title="No rules yet"
            text="Add one above, or answer a dialog with “Allow for this chat” or “Always allow”."
          />
        </div>
      {/each}
    </div>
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
