<script lang="ts">
  import Callout from '../parts/Callout.svelte';
  import Select from '../parts/Select.svelte';
  import { Task } from '../state/remote.svelte';
  import { RULE_KINDS, ruleText, takes, type RuleKind } from './rule-kinds';

  let { add }: { add: (allow: boolean, rule: string) => Promise<void> } = $props();
  const task = new Task();
  const kinds = Object.entries(RULE_KINDS).map(([name, { words }]): [RuleKind, string] => [
    name as RuleKind,
    words,
  ]);
  let verdict = $state<'allow' | 'deny'>('allow');
  let kind = $state<RuleKind>('write');
  let given = $state('');
  const argument = $derived(takes(kind));

  async function save() {
    await add(verdict === 'allow', ruleText(kind, given));
    given = '';
  }
</script>

<form class="row" aria-label="New rule" onsubmit={task.submit(save)}>
  <Select
    label="Allow or deny"
    options={[
      ['allow', 'Allow'],
      ['deny', 'Deny'],
    ]}
    bind:value={verdict}
  />
  <Select label="Kind of action" options={kinds} bind:value={kind} />
  {#if argument}
    <input
      class="field"
      aria-label={argument.label}
      placeholder={argument.example}
      spellcheck="false"
      bind:value={given}
    />
  {/if}
  <button class="button primary large" disabled={argument && !given.trim()}>Add rule</button>
</form>
{#if task.busy && verdict === 'allow'}
  <p class="hint" role="status">Confirm the rule in the dialog.</p>
{:else if task.error}
  <Callout title="The rule was not added" text={task.error} />
{:else if kind === 'run'}
  <p class="hint">A last * stands for any further arguments.</p>
{/if}

<style>
  form {
    flex-wrap: wrap;
    gap: 6px;
  }

  input {
    flex: 1 1 160px;
    width: auto;
  }
</style>
