// All that uses bits-ui, which is too large to be read before the window or a chat shows.

export { default as ModelPicker } from '../chat/ModelPicker.svelte';
export { default as Menu } from '../parts/Menu.svelte';
export { default as Palette } from '../shell/Palette.svelte';
