<script lang="ts">
  import { CirclePause, Hand } from 'lucide';
  import { asksTheUser } from '../lib/tools.svelte';
  import { runningCalls } from '../lib/transcript';
  import { counted, STATES, visible } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import Icon from '../parts/Icon.svelte';
  import Spinner from '../parts/Spinner.svelte';
  import { useApp } from '../state/app.svelte';
  import ChatSpending from './ChatSpending.svelte';
  import ContextGauge from './ContextGauge.svelte';
  import PauseControls from './PauseControls.svelte';
  import Question from './Question.svelte';

  const app = useApp();
  const live = $derived(app.current?.live);
  const diskFull = $derived(live?.diskFull[0]);
  const turn = $derived(app.current?.turns.at(-1));
  const running = $derived(app.running ? runningCalls(turn) : []);
  const questions = $derived(running.filter(asksTheUser));
  const asked = $derived(
    [...(live?.asked ?? [])].flatMap(([id, summary]) =>
      questions.some((call) => call.id === id) ? [] : [summary],
    ),
  );
  const inDialog = $derived(app.state === 'waiting' && (asked.length > 0 || !questions.length));
  const handedOver = $derived(
    app.state === 'acting' && app.current && app.browsers.needsUser(app.current.id),
  );

  const detail = $derived.by(() => {
    if (app.state === 'thinking') return live?.retrying || live?.preparing;
    const innermost = running.filter(
      (call) => !running.some((other) => call.inside.includes(other)),
    );
    return innermost.map((call) => visible(call.started?.summary ?? '')).join(' · ');
  });
</script>

{#if app.current && questions[0]}
  <Question chat={app.current.id} call={questions[0]} />
{/if}
{#if diskFull}
  <Callout tone="warn" title="The disk is full" text={diskFull} />
{/if}
{#if inDialog}
  <Callout tone="warn" icon={Hand} title={STATES.waiting}>
    <p class="clip">
      Answer the dialog to go on{#if asked[0]}: {visible(asked[0])}{/if}{#if asked.length > 1}, and {counted(
          asked.length - 1,
          'more action',
        )}{/if}
    </p>
  </Callout>
{/if}

<div class={inDialog ? 'unseen' : 'row status'}>
  <!-- Always there: the transcript does not jump, and a screen reader hears each change. -->
  <div class="row line grow" role="status">
    {#if app.state === 'paused'}
      <Icon of={CirclePause} size={14} />
      <strong>{STATES.paused}</strong>
    {:else if app.state === 'elsewhere'}
      <Spinner />
      <strong>{STATES.elsewhere}</strong>
      <span class="hint clip">Answer it or stop it where it was started.</span>
    {:else if handedOver || (questions.length && !inDialog)}
      <Icon of={Hand} size={14} />
      <strong>{STATES.waiting}</strong>
    {:else if app.state === 'thinking' || app.state === 'acting'}
      <Spinner />
      <strong>{STATES[app.state]}{app.current?.pausing ? ', then pausing' : ''}…</strong>
      <span class={['hint clip', { warn: live?.retrying }]} title={detail}>{detail}</span>
    {:else if app.state === 'idle' && turn?.ending?.reason === 'done'}
      <span class="unseen">Deskhand has finished.</span>
    {/if}
  </div>
  {#if app.current && !handedOver && !diskFull && app.running && app.state !== 'waiting'}
    <PauseControls conversation={app.current} halted={app.state === 'paused'} />
  {/if}
  {#if !handedOver}
    <div class="row figures"><ContextGauge /><ChatSpending /></div>
  {/if}
</div>

<style>
  .status {
    height: 28px;
    container-type: inline-size;
  }

  @container (max-width: 520px) {
    .figures {
      display: none;
    }
  }

  /* WebKit measures a container without regard to zoom. */
  @media (max-width: 540px) {
    .figures {
      display: none;
    }
  }

  .line {
    height: 24px;
    padding: 4px 14px 0;
    overflow: hidden;
  }

  strong {
    flex: none;
    color: var(--ink-soft);
    font-size: var(--text-sm);
  }
</style>
