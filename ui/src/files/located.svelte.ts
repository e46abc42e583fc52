import { dispatch } from '../lib/bridge';
import type { FileInfo } from '../lib/protocol';
import { Remote } from '../state/remote.svelte';

/** The file that is at one of these paths, unless none or several are. Call it in a component. */
export function located(where: () => { chat: string; paths: string[] }): { file?: FileInfo } {
  // As text, so that the same question is not asked again.
  const question = $derived(JSON.stringify(where()));
  const found = new Remote(() => dispatch('LocateFile', JSON.parse(question)));
  $effect(() => void found.load());
  return {
    get file() {
      return found.value?.length === 1 ? found.value[0] : undefined;
    },
  };
}
