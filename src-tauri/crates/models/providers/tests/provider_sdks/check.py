"""Checks requests against the SDKs' types, and has the SDKs read streams from a loopback server."""

import collections.abc
import json
import os
import sys
import threading
import types
import typing
from http.server import BaseHTTPRequestHandler, HTTPServer

import anthropic
import ollama
import openai
import typing_extensions as extensions
from anthropic.types.beta.message_create_params import MessageCreateParamsStreaming
from google import genai
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

HELLO = [{"role": "user", "content": "Hi"}]
# Makes an SDK validate each event, and not just construct it.
STRICT = {"api_key": "none", "_strict_response_validation": True}


def fault(value, kind, at="body"):
    """Why a value is not of a type. Pydantic would skip unknown keys and lazy iterables."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if origin in (extensions.Required, extensions.NotRequired, typing.Annotated):
        return fault(value, inner[0], at)
    if hasattr(kind, "__value__"):
        return fault(value, kind.__value__, at)
    if origin in (typing.Union, types.UnionType):
        faults = [fault(value, one, at) for one in inner]
        return all(faults) and max(faults, key=lambda text: text.index(":"))
    if origin in (typing.Literal, extensions.Literal):
        return value not in inner and f"{at}: {value!r} is not in {inner}"
    if extensions.is_typeddict(kind) and isinstance(value, dict):
        fields = extensions.get_type_hints(kind, include_extras=True)
        required = {key for key in fields if typing.get_origin(fields[key]) is extensions.Required}
        if wrong := (value.keys() - fields.keys()) | (required - value.keys()):
            return f"{at}: {wrong} is unknown to {kind.__name__}, or missing"
        faults = (fault(value[key], fields[key], f"{at}.{key}") for key in value)
        return next(filter(None, faults), None)
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence):
        if isinstance(value, list):
            faults = (fault(one, inner[0], f"{at}[{index}]") for index, one in enumerate(value))
            return next(filter(None, faults), None)
    elif not extensions.is_typeddict(kind) and isinstance(value, origin or kind):
        return None
    return f"{at}: not a {kind}"


def conforms(body, kind):
    assert not fault(body, kind), fault(body, kind)


def answer(reasoning, text, calls, tokens):
    return {"reasoning": reasoning, "text": text, "calls": calls, "tokens": tokens}


class Compatible:
    def check(body):
        for message in body["messages"]:
            # DeepSeek's and llama.cpp's addition, sent only to a server that sent it.
            message.pop("reasoning_content", None)
        conforms(body, CompletionCreateParamsStreaming)

    def read(url):
        client = openai.OpenAI(base_url=url, **STRICT)
        with client.chat.completions.stream(model="m", messages=HELLO) as stream:
            whole = stream.get_final_completion()
        message, usage = whole.choices[0].message, whole.usage
        functions = [call.function for call in message.tool_calls]
        calls = [[function.name, json.loads(function.arguments)] for function in functions]
        tokens = [usage.prompt_tokens, usage.completion_tokens]
        return answer(message.reasoning_content, message.content, calls, tokens)


class Anthropic:
    def check(body):
        conforms(body, MessageCreateParamsStreaming)

    def read(url):
        client = anthropic.Anthropic(base_url=url, **STRICT)
        with client.messages.stream(model="m", max_tokens=9, messages=HELLO) as stream:
            whole = stream.get_final_message()
        thinking, text, *uses = whole.content
        calls = [[use.name, use.input] for use in uses]
        tokens = [whole.usage.input_tokens, whole.usage.output_tokens]
        return answer(thinking.thinking, text.text, calls, tokens)


class Openai:
    def check(body):
        conforms(body, ResponseCreateParamsStreaming)

    def read(url):
        client = openai.OpenAI(base_url=url, **STRICT)
        with client.responses.stream(model="m", input="Hi") as stream:
            whole = stream.get_final_response()
        reasoning, _, *items = whole.output
        calls = [[item.name, json.loads(item.arguments)] for item in items]
        tokens = [whole.usage.input_tokens, whole.usage.output_tokens]
        return answer(reasoning.summary[0].text, whole.output_text, calls, tokens)


class Gemini:
    def check(body):
        content = genai.types.Content
        kinds = {
            "contents": content,
            "systemInstruction": content,
            "tools": genai.types.Tool,
            "generationConfig": genai.types.GenerationConfig,
        }
        for key, value in body.items():
            for one in value if isinstance(value, list) else [value]:
                kinds[key].model_validate_json(json.dumps(one), extra="forbid")

    def read(url):
        client = genai.Client(api_key="none", vertexai=False, http_options={"base_url": url})
        chunks = list(client.models.generate_content_stream(model="m", contents="Hi"))
        parts = [part for chunk in chunks for part in chunk.parts]
        reasoning = "".join(part.text for part in parts if part.thought)
        text = "".join(part.text or "" for part in parts if not part.thought)
        calls = [[call.name, call.args] for chunk in chunks for call in chunk.function_calls or []]
        usage = chunks[-1].usage_metadata
        output = usage.candidates_token_count + usage.thoughts_token_count
        return answer(reasoning, text, calls, [usage.prompt_token_count, output])


class Ollama:
    def check(body):
        for message in body["messages"]:
            message["images"] = [{"value": image} for image in message.get("images", [])]
            # The request's own type lets any mapping pass for a message.
            ollama.Message.model_validate(message)
        ollama._types.ChatRequest.model_validate(body)

    def read(url):
        chunks = list(ollama.Client(url).chat("m", HELLO, stream=True))
        messages = [chunk.message for chunk in chunks]
        functions = [call.function for message in messages for call in message.tool_calls or []]
        return answer(
            "".join(message.thinking or "" for message in messages),
            "".join(message.content for message in messages),
            [[function.name, function.arguments] for function in functions],
            [chunks[-1].prompt_eval_count, chunks[-1].eval_count],
        )


class Stream(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream; charset=utf-8")
        self.end_headers()
        self.wfile.write(self.server.stream.encode())

    def log_message(self, *_):
        pass


os.environ["NO_PROXY"] = os.environ["no_proxy"] = "127.0.0.1"
server = HTTPServer(("127.0.0.1", 0), Stream)
threading.Thread(target=server.serve_forever, daemon=True).start()
with open(sys.argv[1], encoding="utf-8") as file:
    cases = json.load(file)
for case in cases:
    sdk = globals()[case["provider"].title()]
    for body in case["requests"]:
        sdk.check(body)
    broken = json.dumps(case["requests"][1]).replace('"role"', '"rôle"')
    try:
        sdk.check(json.loads(broken))
    except (AssertionError, ValueError):
        pass
    else:
        sys.exit(f"The check of {case['provider']} let a broken request pass.")
    server.stream = case["stream"]
    read = sdk.read(f"http://127.0.0.1:{server.server_port}")
    assert read == case["read"], (read, case["read"])
    print(f"{case['provider']}: {len(case['requests'])} requests valid, and the stream read alike")
