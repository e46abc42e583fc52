// What the tools declare of themselves. The page knows none by name.

import { SvelteMap } from 'svelte/reactivity';
import { dispatch } from './bridge';
import type { Kind, ToolInfo } from './protocol';

export const tools = new SvelteMap<string, ToolInfo>();

/** Until it has worked, every call is shown as that of any tool. */
export async function loadTools(): Promise<void> {
  for (const tool of await dispatch('ListDeclarations', {}).catch(() => []))
    tools.set(tool.name, tool);
}

export function asksTheUser(call: { tool: string }): boolean {
  return tools.get(call.tool)?.role === 'asks';
}

export function keepsTasks(tool: string): boolean {
  const role = tools.get(tool)?.role;
  return typeof role === 'object' && 'bookkeeping' in role && role.bookkeeping === 'tasks';
}

/** The name of the tool's parameter of this kind. */
export function parameter(tool: string, kind: Kind): string {
  const kinds = Object.entries(tools.get(tool)?.kinds ?? {});
  return kinds.find(([, own]) => own === kind)?.[0] ?? '';
}
