<script lang="ts">
  import { onMount } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import Callout from '../parts/Callout.svelte';
  import Intro from '../parts/Intro.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { Remote, Task } from '../state/remote.svelte';

  const id = $props.id();
  const settings = new Remote(() => dispatch('GetBrowserSettings', {}));
  const task = new Task();

  onMount(() => void settings.load());

  function onsubmit(event: SubmitEvent & { currentTarget: HTMLFormElement }) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const choices = {
      executable: form.get('executable') as string,
      remote: form.get('remote') as string,
      keep_logins: form.has('keep_logins'),
      headless: !form.has('window'),
    };
    void task.run(
      async () => settings.set(await dispatch('SaveBrowserSettings', { choices })),
      'Saved. It applies to the next browser that starts.',
    );
  }
</script>

<Loaded remote={settings} what="the browser's settings">
  {#snippet children({ choices, ready, found })}
    <Intro title="Browser">Deskhand browses in a profile of its own, and never in yours.</Intro>
    {#if !ready}<Callout tone="warn" title="No browser can be used" text={found} />{/if}
    <form class="panel stack" {onsubmit}>
      <label class="switch">
        <input type="checkbox" name="keep_logins" checked={choices.keep_logins} />
        Keep logins
        <span class="hint">Otherwise each chat starts with an empty profile.</span>
      </label>
      <label class="switch">
        <input type="checkbox" name="window" checked={!choices.headless} />
        Show its own window
        <span class="hint">The panel beside the chat shows the page either way.</span>
      </label>
      <label for="{id}-program">Program</label>
      <input
        class="field"
        id="{id}-program"
        name="executable"
        placeholder={ready && !choices.remote ? found : 'Chromium, Chrome, Edge or Firefox'}
        spellcheck="false"
        value={choices.executable}
      />
      <label for="{id}-remote">Remote WebDriver server</label>
      <input
        class="field"
        id="{id}-remote"
        name="remote"
        placeholder="None. A Selenium Grid, for example"
        spellcheck="false"
        value={choices.remote}
      />
      <div class="row">
        <button class="button primary large" disabled={task.busy}>Save</button>
        <span class="grow hint" role="status">{task.done}</span>
        <button
          class="button large"
          type="button"
          disabled={task.busy}
          onclick={() => task.run(() => dispatch('ForgetLogins', {}), 'All logins are forgotten.')}
        >
          Forget all logins
        </button>
      </div>
    </form>
    {#if task.error}<Callout title="That did not work" text={task.error} />{/if}
  {/snippet}
</Loaded>

<style>
  form {
    padding: 14px;
  }

  label {
    font-weight: 550;
  }

  label[for] {
    margin-bottom: -9px;
  }

  .switch {
    display: grid;
    grid-template-columns: auto 1fr;
    align-items: center;
    column-gap: 8px;
    accent-color: var(--accent);
  }

  .switch .hint {
    grid-column: 2;
    font-weight: 400;
  }
</style>
