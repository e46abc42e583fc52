// The fold from a chat's journal to what the window shows.

import { asideOf, type Aside } from './asides';
import { groupBy } from './group';
import type {
  Attachment,
  Authority,
  Ending,
  Entry,
  Event,
  Fill,
  JsonValue,
  Outcome,
  Status,
} from './protocol';
import { added, NOTHING, spendingIn, type Spending } from './spending';
import { asksTheUser, keepsTasks, tools } from './tools.svelte';

export interface Call {
  kind: 'call';
  key: string;
  id: string;
  tool: string;
  /** The model's own text where it is not valid JSON. */
  arguments: JsonValue;
  started?: { at: number; summary: string; allowedBy: Authority[] };
  finished?: { at: number; outcome: Outcome };
  /** What its script or sub-agent did. */
  inside: Item[];
}

export interface Todo {
  content: string;
  status: 'pending' | 'in_progress' | 'completed';
}

export type Item =
  | Call
  | { kind: 'reply'; key: string; text: string; reasoning: string }
  | { kind: 'note' | 'steered'; key: string; text: string }
  | ({ kind: 'aside'; key: string } & Aside);

export interface Turn {
  number: number;
  /** How many entries it was folded from. */
  size: number;
  /** Absent where the turn is a resumption. */
  message?: string;
  attachments?: Attachment[];
  items: Item[];
  /** The key that the next reply will have, so that it keeps its element once it is stored. */
  nextReply: string;
  /** `provider/model`, of its latest answer. */
  model?: string;
  spent: Spending;
  /** Where this turn changed it. */
  context?: Fill;
  ending?: Ending;
  /** Notes made after the ending. */
  afterwards: string[];
}

export type CallStatus = Status | 'pending' | 'waiting' | 'running';

/** Both lists are in order of `seq`, and so is the result. Returns `known` if nothing is new. */
export function mergeEntries(known: Entry[], more: Entry[]): Entry[] {
  if ((more[0]?.seq ?? 0) > (known.at(-1)?.seq ?? 0)) return known.concat(more);
  const seen = new Set(known.map((entry) => entry.seq));
  const fresh = more.filter((entry) => !seen.has(entry.seq));
  return fresh.length ? known.concat(fresh).sort((a, b) => a.seq - b.seq) : known;
}

/** Turns that gained no entry are taken from `earlier` as they are, so they are not redrawn. */
export function foldTurns(entries: Entry[], earlier: Turn[] = []): Turn[] {
  const folded = new Map(earlier.map((turn) => [turn.number, turn]));
  return groupBy(entries, (entry) => entry.turn).map(([number, own]) => {
    const turn = folded.get(number);
    return turn?.size === own.length ? turn : foldTurn(number, own);
  });
}

function foldTurn(number: number, entries: Entry[]): Turn {
  const turn: Turn = {
    number,
    size: entries.length,
    items: [],
    nextReply: '',
    spent: NOTHING,
    afterwards: [],
  };
  const calls = new Map<string, Call>();
  let replies = 0;

  for (const { seq, at, event, parent } of entries) {
    const items = (parent !== undefined && calls.get(parent)?.inside) || turn.items;
    const add = (id: string, tool: string, args: JsonValue) => {
      const key = `call ${items.length}`;
      const call: Call = { kind: 'call', key, id, tool, arguments: args, inside: [] };
      calls.set(id, call);
      items.push(call);
      return call;
    };
    const open = (id: string, tool: string) => {
      const call = calls.get(id);
      return call && !call.finished ? Object.assign(call, { tool }) : add(id, tool, null);
    };
    note(turn, event, parent === undefined);
    switch (event.type) {
      case 'user_message':
        turn.message = event.text;
        break;
      case 'attached':
        turn.attachments = event.attachments;
        break;
      case 'assistant_message': {
        const { text, reasoning } = event;
        const key = parent === undefined ? `reply ${replies++}` : `inner ${seq}`;
        if (text.trim() || reasoning.trim()) items.push({ kind: 'reply', key, text, reasoning });
        for (const call of event.calls) add(call.id, ...meant(call.tool, parsed(call.arguments)));
        break;
      }
      case 'call_started': {
        const call = open(event.call, event.tool);
        call.arguments = event.arguments;
        call.started = { at, summary: event.summary, allowedBy: event.allowed_by };
        break;
      }
      case 'call_finished':
        open(event.call, event.tool).finished = { at, outcome: event.outcome };
        break;
      case 'note':
      case 'steered': {
        const text = ('shown' in event && event.shown) || event.text;
        if (turn.ending) turn.afterwards.push(text);
        else items.push({ kind: event.type, key: `note ${seq}`, text });
        break;
      }
      case 'turn_ended':
        turn.ending = event.ending;
        break;
      case 'resumed':
      case 'consulted':
        break;
      default:
        items.push({ kind: 'aside', key: `aside ${seq}`, ...asideOf(event) });
    }
  }
  turn.nextReply = `reply ${replies}`;
  return turn;
}

/** What a sub-agent spends counts too, but it has a context of its own. */
function note(turn: Turn, event: Event, isOwn: boolean): void {
  turn.spent = added(turn.spent, spendingIn(event));
  if (!isOwn) return;
  if (event.type === 'assistant_message') {
    turn.model = event.model || turn.model;
    turn.context = event.context ?? turn.context;
  } else if (event.type === 'compacted') turn.context = event.after;
}

/** A sub-agent has a task list of its own, but a script writes to its agent's. */
function todosIn(turn: Turn): Todo[] | undefined {
  const calls = (items: Item[]) => items.filter((item) => item.kind === 'call');
  const own = calls(turn.items).flatMap((call) =>
    tools.get(call.tool)?.role === 'scripts' ? calls(call.inside) : [call],
  );
  const lists = own.filter((call) => keepsTasks(call.tool));
  const todos = lists.map((call) => field(call.finished?.outcome.data ?? null, 'todos'));
  return todos.findLast(Array.isArray) as Todo[] | undefined;
}

/** The latest task list, and whether the last turn wrote it. */
export function tasksOf(turns: Turn[]): { todos: Todo[]; done: number; fresh: boolean } {
  const latest = turns.findLast(todosIn);
  const known = ['pending', 'in_progress', 'completed'];
  const todos = (latest && todosIn(latest))?.filter((todo) => known.includes(todo?.status)) ?? [];
  const done = todos.filter((todo) => todo.status === 'completed').length;
  return { todos, done, fresh: latest === turns.at(-1) };
}

export function field(value: JsonValue, name: string): JsonValue | undefined {
  return value && typeof value === 'object' && !Array.isArray(value) ? value[name] : undefined;
}

/** The call that a `use_tool` stands for. */
function meant(tool: string, args: JsonValue): [tool: string, args: JsonValue] {
  const name = tool === 'use_tool' && field(args, 'name');
  return typeof name === 'string' ? [name, field(args, 'arguments') ?? null] : [tool, args];
}

/** Those inside scripts and sub-agents too. */
export function allCalls(items: Item[]): Call[] {
  return items.flatMap((item) => (item.kind === 'call' ? [item, ...allCalls(item.inside)] : []));
}

export function runningCalls(turn: Turn | undefined): Call[] {
  const calls = turn && !turn.ending ? allCalls(turn.items) : [];
  return calls.filter((call) => call.started && !call.finished);
}

function parsed(text: string): JsonValue {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function statusOf(call: Call, now: { asked: boolean; over: boolean }): CallStatus {
  if (call.finished) return call.finished.outcome.status;
  if (now.over) return call.started ? 'unknown' : 'stopped';
  if (now.asked && !asksTheUser(call)) return 'waiting';
  return call.started ? 'running' : 'pending';
}
