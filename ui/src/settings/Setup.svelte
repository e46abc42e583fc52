<script lang="ts">
  import type { SettingsInfo } from '../lib/protocol';
  import Greeting from '../parts/Greeting.svelte';
  import Intro from '../parts/Intro.svelte';
  import Found from './Found.svelte';
  import BuiltInModels from './BuiltInModels.svelte';
  import ModelForm from './ModelForm.svelte';

  let { settings }: { settings: SettingsInfo } = $props();
</script>

<div class="page">
  <div class="column stack">
    <Greeting
      title="Welcome to Deskhand"
      text="It works with your files, programs, browser and desktop, and asks before it acts."
    />
    <Found {settings} />
    <Intro title="Run a model on this computer">
      Free and private, with no account. Slower and less able than a hosted one.
    </Intro>
    <BuiltInModels {settings} />
    <h2 class="heading">Connect a model from a provider</h2>
    <ModelForm {settings} />
  </div>
</div>

<style>
  .column {
    --column: 560px;
  }
</style>
