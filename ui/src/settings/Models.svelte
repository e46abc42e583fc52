<script lang="ts">
  import Intro from '../parts/Intro.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { useApp } from '../state/app.svelte';
  import BuiltInModels from './BuiltInModels.svelte';
  import Found from './Found.svelte';
  import ModelForm from './ModelForm.svelte';
  import Preferences from './Preferences.svelte';
  import SpendingCap from './SpendingCap.svelte';

  const app = useApp();
</script>

<Loaded remote={app.settings} what="the settings">
  {#snippet children(settings)}
    <Intro title="On this computer">
      A built-in model needs no account, and your chats stay here.
    </Intro>
    <BuiltInModels {settings} />
    <Intro title="From a provider">
      Your messages, and what Deskhand reads for you, go to the provider that you choose.
    </Intro>
    <ModelForm {settings} />
    <Found {settings} />
    <SpendingCap cap={settings.spending_cap} />
    <Preferences pick={(all) => all.filter(({ page }) => page === 'Model')} />
  {/snippet}
</Loaded>
