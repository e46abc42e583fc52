<script lang="ts">
  import { dispatch } from '../lib/bridge';
  import type { Profile, Profiles } from '../lib/protocol';
  import Callout from '../parts/Callout.svelte';
  import Chevron from '../parts/Chevron.svelte';
  import Field from '../parts/Field.svelte';
  import Select from '../parts/Select.svelte';
  import { useApp } from '../state/app.svelte';
  import { Task } from '../state/remote.svelte';

  let { profile, profiles, done }: { profile: Profile; profiles: Profiles; done: () => void } =
    $props();
  const app = useApp();
  const task = new Task();
  // svelte-ignore state_referenced_locally
  const draft = $state({
    ...profile,
    tools: profile.tools.join(', '),
    checks: [...profile.checks, ''],
    system_prompt: profile.system_prompt || profiles.system_prompt,
    planning_prompt: profile.planning_prompt || profiles.planning_prompt,
  });
  let more = $state(false);

  /** An unchanged prompt is not saved, so that it follows Deskhand's own. */
  const own = (prompt: 'system_prompt' | 'planning_prompt') =>
    draft[prompt].trim() === profiles[prompt] ? '' : draft[prompt];

  async function save() {
    const changed: Profile = {
      ...draft,
      name: draft.name.trim(),
      model: draft.model.trim(),
      tools: draft.tools.split(/[\s,]+/).filter(Boolean),
      checks: draft.checks.filter((check) => check.trim()),
      system_prompt: own('system_prompt'),
      planning_prompt: own('planning_prompt'),
    };
    app.profiles.set(
      await dispatch('SaveProfile', { profile: changed, replacing: profile.name || null }),
    );
    done();
  }
</script>

<!-- Escape would leave Settings, and the form with it. -->
<!-- svelte-ignore a11y_no_noninteractive_element_interactions -->
<form
  class="stack"
  aria-label="Agent"
  onsubmit={task.submit(save)}
  onkeydown={(event) => event.key === 'Escape' && event.preventDefault()}
>
  <h2 class="heading">{profile.name ? `Edit ${profile.name}` : 'New agent'}</h2>
  <div class="row">
    <Field
      label="Name"
      name="name"
      placeholder="researcher"
      spellcheck="false"
      required
      bind:value={draft.name}
      {@attach (field) => field.focus()}
    />
    <Field
      label="Model"
      placeholder="The chat's, or provider/model"
      spellcheck="false"
      bind:value={draft.model}
    />
  </div>
  <Field
    label="Role"
    hint="The assistant chooses a sub-agent by this."
    name="role"
    placeholder="Finds and compares sources"
    bind:value={draft.role}
  />
  <Field label="Goal" placeholder="A short answer, with its sources" bind:value={draft.goal} />
  <Field
    label="Tools and groups"
    name="tools"
    placeholder="All, or as in: web, file_read"
    spellcheck="false"
    bind:value={draft.tools}
  />
  <label class="labelled">
    Instructions
    <textarea class="field" rows="3" dir="auto" bind:value={draft.instructions}></textarea>
  </label>
  <div class="row">
    <div class="labelled">
      Acts by
      <Select
        label="Acts by"
        options={[
          ['tool_calling', 'Calling tools'],
          ['code', 'Writing scripts'],
        ]}
        bind:value={draft.style}
      />
    </div>
    <Field
      label="Step limit"
      type="number"
      min="1"
      max="1000000"
      placeholder="50"
      bind:value={draft.max_steps}
    />
    <Field
      label="Steps between plans"
      type="number"
      min="1"
      max="1000000"
      placeholder="No planning"
      bind:value={draft.planning_interval}
    />
  </div>
  <button
    class="button quiet more"
    type="button"
    aria-expanded={more}
    onclick={() => (more = !more)}
  >
    Prompts and checks<Chevron open={more} />
  </button>
  {#if more}
    <label class="labelled">
      System prompt
      <textarea class="field" rows="10" bind:value={draft.system_prompt}></textarea>
    </label>
    <label class="labelled">
      Planning prompt
      <textarea class="field" rows="3" bind:value={draft.planning_prompt}></textarea>
    </label>
    <label class="labelled">
      JSON Schema of the answer
      <textarea class="field code" rows="3" spellcheck="false" bind:value={draft.output_schema}
      ></textarea>
    </label>
    {#each draft.checks.keys() as index (index)}
      <label class="labelled">
        Check {index + 1}
        <textarea
          class="field code"
          rows="2"
          spellcheck="false"
          placeholder="if (!answer.includes('http')) return 'Name your sources.'"
          bind:value={draft.checks[index]}></textarea>
      </label>
    {/each}
  {/if}
  {#if task.error}<Callout title="The agent was not saved" text={task.error} />{/if}
  <div class="row">
    <button class="button primary large" disabled={task.busy}>Save agent</button>
    <button class="button large" type="button" onclick={done}>Cancel</button>
  </div>
</form>

<style>
  .row {
    flex-wrap: wrap;
    gap: 10px;
  }

  .more {
    align-self: start;
    margin-inline: -7px;
  }
</style>
