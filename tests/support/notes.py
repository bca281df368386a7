"""Small stores and transcripts, written for a test."""

import json


def note(body="", **fields):
    header = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"---\n{header}---\n\n{body}\n" if fields else f"{body}\n"


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def brief(uuid, at, content, root):
    files = [
        {"type": "Project", "path": "/repo/CLAUDE.md", "content": "- [x](not-a-memory.md)"},
        {"type": "AutoMem", "path": f"{root}/MEMORY.md", "content": content},
    ]
    attachment = {"type": "instructions", "files": files}
    return [{"type": "attachment", "uuid": uuid, "timestamp": at, "attachment": attachment}]


def read(call_id, at, path, tool="Read", **result):
    use = {"type": "tool_use", "id": call_id, "name": tool, "input": {"file_path": path}}
    answer = {"type": "tool_result", "tool_use_id": call_id, "content": "1\ttext", **result}
    return [
        {"type": "assistant", "timestamp": at, "message": {"content": [use]}},
        {"type": "user", "timestamp": at, "message": {"content": [answer]}},
    ]


def transcript(*groups):
    return "".join(json.dumps(record) + "\n" for group in groups for record in group)
