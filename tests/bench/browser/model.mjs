// A scripted model for `deskhand run`: a Chat Completions server on loopback.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

function respond(reply, delta) {
  const finish_reason = delta.tool_calls ? 'tool_calls' : 'stop';
  const chunk = JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] });
  reply.writeHead(200, { 'content-type': 'text/event-stream' });
  reply.end(`data: ${chunk}\n\ndata: [DONE]\n\n`);
}

async function flagsOf(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const address = `http://127.0.0.1:${server.address().port}/v1`;
  return ['-m', 'compatible/scripted', '--base-url', address];
}

/** A model that calls no tools: `answer` gets the texts of a request's messages. Gives its flags. */
export const answeringModel = (answer) =>
  flagsOf(
    createServer(async (request, response) => {
      if (request.method !== 'POST') return response.writeHead(404).end();
      const { messages } = await json(request);
      respond(response, { content: answer(messages.map(({ content }) => content)) });
    }),
  );

/**
 * `play` gets `step`, which answers a request with `[tool, arguments]` calls and gives their results,
 * and the requests so far. What it returns or throws is the model's last message.
 * Gives the flags that select this model.
 */
export async function scriptedModel(play) {
  const requests = [];
  let [reply, next] = [];
  const send = (delta) => respond(reply, delta);
  async function step(...calls) {
    const tool_calls = calls.map(([name, args = {}], index) => ({
      index,
      id: `call${requests.length}x${index}`,
      function: { name, arguments: JSON.stringify(args) },
    }));
    const { messages } = await new Promise((resolve) => {
      next = resolve;
      send({ tool_calls });
    });
    return tool_calls.map(({ id }) => messages.find((one) => one.tool_call_id === id).content);
  }
  const server = createServer(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : {};
    if (!body.tools) return response.writeHead(404).end();
    requests.push(body);
    reply = response;
    if (next) next(body);
    else send({ content: (await play(step, requests).catch(String)) ?? 'Done.' });
  });
  return flagsOf(server);
}
