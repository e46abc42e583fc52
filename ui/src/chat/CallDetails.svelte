<script lang="ts">
  import { ShieldCheck, ShieldX } from 'lucide';
  import FileButtons from '../files/FileButtons.svelte';
  import type { Kind } from '../lib/protocol';
  import { duration } from '../lib/time';
  import { parameter, tools } from '../lib/tools.svelte';
  import { field, type Call, type CallStatus } from '../lib/transcript';
  import { allowedBy } from '../lib/words';
  import CodeBlock from '../markdown/CodeBlock.svelte';
  import Chevron from '../parts/Chevron.svelte';
  import CopyButton from '../parts/CopyButton.svelte';
  import Icon from '../parts/Icon.svelte';
  import DiffView from '../views/DiffView.svelte';
  import EditsView from '../views/EditsView.svelte';
  import TableView from '../views/TableView.svelte';
  import TerminalView from '../views/TerminalView.svelte';
  import TextView from '../views/TextView.svelte';

  interface Props {
    chat: string;
    call: Call;
    status: CallStatus;
    /** What the command has printed so far. */
    output?: string;
  }

  let { chat, call, status, output }: Props = $props();
  const outcome = $derived(call.finished?.outcome);
  const view = $derived(outcome?.view);
  const terminal = $derived(view?.type === 'terminal' ? view : undefined);
  const text = $derived(view?.type === 'text' ? view.text : outcome?.text);
  const took = $derived(call.started && call.finished ? call.finished.at - call.started.at : 0);
  const ahead = $derived(!call.started && (status === 'pending' || status === 'waiting'));
  const json = $derived(
    JSON.stringify({ tool: call.tool, arguments: call.arguments, outcome }, null, 2),
  );
  const given = (kind: Kind) => field(call.arguments, parameter(call.tool, kind));
  const code = $derived(given('script'));
  const task = $derived(tools.get(call.tool)?.role === 'delegates' && given('content'));
  const path = $derived(field(outcome?.data ?? null, 'path') ?? given('path'));
  let raw = $state(false);
</script>

<div class="panel divided">
  {#if typeof code === 'string'}
    <div class="code"><CodeBlock {code} language="javascript" /></div>
  {:else if typeof task === 'string'}
    <TextView text={task} label="Task" />
  {/if}
  {#if terminal || output}
    <TerminalView output={terminal?.output ?? output ?? ''} result={terminal} />
  {:else if view?.type === 'diff'}
    <DiffView diff={view.diff} />
  {:else if view?.type === 'edits'}
    <EditsView text={view.text} />
  {:else if view?.type === 'table'}
    <TableView headers={view.headers} rows={view.rows} />
  {:else if text}
    <TextView {text} />
  {/if}
  <div class="panel-bar">
    {#if ahead}
      <span class="grow">Not started yet</span>
    {:else}
      <Icon of={call.started ? ShieldCheck : ShieldX} size={13} />
      <span class="grow verbatim">{allowedBy(call.started?.allowedBy ?? [])}</span>
    {/if}
    {#if took >= 1000 && status !== 'unknown'}<span>{duration(took)}</span>{/if}
    {#if status === 'ok' && typeof path === 'string'}<FileButtons {chat} {path} />{/if}
    {#if raw}<CopyButton text={json} label="Copy JSON" />{/if}
    <button class="button quiet small" aria-expanded={raw} onclick={() => (raw = !raw)}>
      Raw JSON<Chevron open={raw} />
    </button>
  </div>
  {#if raw}<TextView text={json} label="Raw JSON" />{/if}
</div>

<style>
  .code > :global(.panel) {
    border: none;
    border-radius: 0;
  }
</style>
