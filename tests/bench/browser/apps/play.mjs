// Plays one side's sequence for a task, holds it to the rules, and counts what a provider is sent.
//
// A sequence gets `step` and the app's address, and returns the answer if the task is a question.
// `step` is one reply of the model: it takes `[tool, arguments]` calls and gives their results.
//
// - A tool must have been offered, or described by an earlier result.
// - A call may use only words from the task or an earlier result. So a control may be used unseen if
//   the user named it, and its role is then taken as guessed right, as are the usual keys and
//   the part of the page to look at.
// - Code is only for reading a table, after a look at the page.
// - The last step's results must show that the task is done.

const CODE = /eval|run_code|run_script|exec|shell|http_request|web_fetch|network_request/;
/** What anyone may write without having seen the page: roles, keys and the words of selectors. */
const COMMON = `article button cell checkbox columnheader combobox dialog grid gridcell heading link
  list listbox listitem main menuitem option radio row searchbox spinbutton status switch table textbox
  arrowdown arrowleft arrowright backspace control ctrl delete end enter escape f2 home pagedown
  pageup shift tab aria false focus has label name nth role text true html tbody tr`;

/** Numbers and single keys are free, but not a code such as P-1001. */
const wordsOf = (text) =>
  [/[a-z][a-z\d]+/g, /[a-z]+-\d+/g].flatMap((word) => text.toLowerCase().match(word) ?? []);

/** The words of a call's values. Of code, only strings and patterns can come from the page. */
function wordsIn(value = '', key = '') {
  if (typeof value === 'object') return Object.entries(value).flatMap(([k, v]) => wordsIn(v, k));
  const isCode = key === 'function' || key === 'code' || key === 'script';
  return wordsOf(String(isCode ? (value.match(/'.*?'|".*?"|`.*?`|\/[\w-]+\//g) ?? '') : value));
}

function check([name, args = {}], task, { tools, messages }) {
  const results = messages.filter(({ role }) => role === 'tool').map(textOf);
  const described = messages.filter(({ role }) => role !== 'assistant').map(textOf);
  if (!tools.some((tool) => tool.function.name === name) && !described.join().includes(name))
    throw new Error(`${name} has not been offered or described.`);
  if (CODE.test(name) && !(task.table && results.length))
    throw new Error(`${name} is only for reading a table that has been seen.`);
  if (name === 'load_tools') return;
  const choices = JSON.stringify(tools).match(/"enum":\[.*?\]/g);
  const shown = messages.filter(({ role }) => role !== 'system').map(textOf);
  const known = new Set(wordsOf(`${COMMON} ${choices} ${shown}`));
  const guess = wordsIn(args).find((word) => !known.has(word) && !known.has(`${word}s`));
  if (guess) throw new Error(`"${guess}" is not in the task or an earlier result.`);
}

function textOf({ content }) {
  return Array.isArray(content) ? content.map((part) => part.text).join('') : (content ?? '');
}

/** Each request carries all that went before it. */
function count(requests) {
  const cost = { requests: requests.length, conversation: 0, prompt: 0, definitions: 0 };
  for (const { messages, tools } of requests) {
    cost.definitions += JSON.stringify(tools).length;
    for (const message of messages) {
      const calls = (message.tool_calls ?? []).map(({ function: f }) => f.name + f.arguments);
      const size = textOf(message).length + calls.join('').length;
      cost[message.role === 'system' ? 'prompt' : 'conversation'] += size;
    }
  }
  return { ...cost, characters: cost.conversation + cost.prompt + cost.definitions };
}

export async function play(side, task, url, files) {
  let outcome = { error: new Error('The chat ended before the sequence did.') };
  await side.chat({ asked: `${task.words} ${url}`, url, files }, async (send, requests) => {
    let last = '';
    async function step(...calls) {
      for (const call of calls) check(call, task, requests.at(-1));
      const results = await send(...calls);
      if (process.env.VERBOSE) {
        const title = `[${task.name} ${requests.length - 1}]`;
        calls.forEach((call, i) => console.log(`${title} ${JSON.stringify(call)}\n${results[i]}`));
      }
      return (last = results.join('\n'));
    }
    try {
      const answer = await side.sequences[task.name](step, url);
      if (!task.proof.test(last)) throw new Error(`The last results do not show ${task.proof}.`);
      outcome = { answer, cost: count(requests) };
    } catch (error) {
      outcome = { error };
    }
  });
  if (outcome.error) throw outcome.error;
  return outcome;
}
