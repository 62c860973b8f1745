"""The files of batch.py: prompts in, results out, and what is kept in between. It needs no vLLM.

To see how a file will be read:  python batch_files.py PROMPTS
"""

import csv
import io
import json
import os
import sys
from pathlib import Path

LARGEST_FILE = 50 * 2**20  # bytes
LONGEST_PROMPT = 1_000_000  # characters
HEADER_WITHIN = 20  # lines, since a title or notes may stand above it

csv.field_size_limit(LARGEST_FILE)


class BadFile(Exception):
    """A file that cannot be used at all. One bad row is reported in that row instead."""


def read_prompts(path):
    """A dict with `id`, `prompt` and `error` for each row that is not blank, in order."""
    path = Path(path)
    lines = read_lines(path)
    kind = path.suffix.lower()
    if kind in (".jsonl", ".ndjson"):
        found = list(from_json_lines(lines))
    elif kind in (".csv", ".tsv") or (lines and "prompt" in names(lines[0].split("\t"))):
        found = list(from_table(lines, path))
    elif kind == ".json":
        raise BadFile(f"{path}: write one JSON object on each line, and name the file .jsonl")
    else:
        found = [(n, None, line, None) for n, line in enumerate(lines, 1) if line.strip()]

    has_ids = any(given not in (None, "") for _, given, _, _ in found)
    rows = []
    for line, given, prompt, problem in found:
        problem = problem or prompt_problem(prompt)
        if given in (None, ""):
            given = f"line {line}" if has_ids else line  # never the same as another row's number
        error = f"line {line}: {problem}" if problem else None
        rows.append({"id": given, "prompt": prompt.strip(), "error": error})
    if all(row["error"] for row in rows):
        raise BadFile(f"{path} has no prompts" + (f" ({rows[0]['error']})" if rows else ""))
    return rows


def read_lines(path):
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise BadFile(f"{path} is over {LARGEST_FILE // 2**20} MiB. Split it into several files")
    advice = f'{path} is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet)'
    if b"\0" in data:
        raise BadFile(advice)
    try:
        return io.StringIO(data.decode("utf-8-sig"), newline=None).readlines()
    except UnicodeDecodeError:
        raise BadFile(advice) from None


def prompt_problem(prompt):
    if not prompt.strip():
        return "the prompt is empty"
    if len(prompt) > LONGEST_PROMPT:
        return f"the prompt is over {LONGEST_PROMPT:,} characters"
    if prompt.encode(errors="replace").decode() != prompt:
        return "the prompt holds half of a character, such as a cut emoji"
    return None


def names(cells):
    return [cell.strip().lower() for cell in cells]


# Each reader gives (line number, id, prompt, problem) for a row.
def from_json_lines(lines):
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            yield number, None, line, f"not JSON ({getattr(error, 'msg', 'too large or deep')})"
            continue
        row = row if isinstance(row, dict) else {"prompt": row}
        fields = dict(zip(names(row), row.values(), strict=True))
        given, prompt = fields.get("id"), fields.get("prompt")
        if not isinstance(given, str | int | None):
            yield number, None, line, "`id` must be text or a whole number"
        elif not isinstance(prompt, str):
            yield number, given, "", "it needs a `prompt` that is text"
        else:
            yield number, given, prompt, None


def from_table(lines, path):
    position, header, delimiter = find_header(lines, path)
    while position < len(lines):
        number = position + 1
        rest = (lines[n] for n in range(position, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            # An open quote would swallow the rows below, so begin again on the next line.
            yield number, None, lines[position], 'a quote is not closed, or not doubled ("")'
            position += 1
            continue
        position += reader.line_num
        if not "".join(cells).strip() or names(cells)[: len(header)] == header:
            continue
        row = dict(zip(header, cells, strict=False))
        given = row.get("id", "").strip()
        if "".join(cells[len(header) :]).strip():
            problem = f"more cells than the header. Put quotes round text that has {delimiter!r}"
            yield number, given, lines[number - 1], problem
        else:
            yield number, given, row.get("prompt", ""), None


def find_header(lines, path):
    """The header's line number, its names, and the delimiter, which depends on the locale."""
    for number, line in enumerate(lines[:HEADER_WITHIN], 1):
        for delimiter in ",;\t|":
            header = names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
            if "prompt" not in header:
                continue
            if header.count("prompt") > 1 or header.count("id") > 1:
                raise BadFile(f"{path} has two columns called `prompt` or `id`. Rename one")
            if len(header) == 1:
                return number, header, "\x1f"  # in a single column, a comma is only a comma
            while not header[-1]:
                header.pop()
            return number, header, delimiter
    raise BadFile(f"{path} needs a header, in its first {HEADER_WITHIN} lines, that has `prompt`")


def check_results_path(path, inputs):
    if path.exists() and any(path.samefile(each) for each in inputs):
        raise BadFile(f"the results would overwrite {path}. Give them another name")
    if path.is_dir():
        raise BadFile(f"{path} is a folder. Name a file for the results")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise BadFile(f"you may not write in {path.parent}. Put the results elsewhere")


def write_results(path, results):
    """Earlier results of the same name are replaced only once these are written in full."""
    draft = path.with_name(path.name + ".draft")
    if path.suffix.lower() == ".csv":
        # The mark at the start tells Excel that this is UTF-8.
        with draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(results[0])
            writer.writerows(map(as_text, row.values()) for row in results)
    else:
        draft.write_text("".join(json.dumps(row) + "\n" for row in results))
    draft.replace(path)


def as_text(cell):
    """A spreadsheet would run a cell that begins like a formula. An apostrophe stops it."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + cell if is_formula else cell


class Unfinished:
    """The results so far, as JSON Lines, in a file that is only ever added to."""

    def __init__(self, results, job):
        self.path = results.with_name(f"{results.name}.unfinished-{job}.jsonl")
        self.results = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            try:
                row = json.loads(line)
            except ValueError:
                continue  # cut short by the interruption, so that prompt is answered again
            self.results[row["id"], row["prompt"]] = row

    def find(self, row):
        return self.results.get((row["id"], row["prompt"]))

    def add(self, results):
        new = {(row["id"], row["prompt"]): row for row in results}
        with self.path.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            if file.read(1) not in (b"", b"\n"):
                file.write(b"\n")
            file.writelines(json.dumps(row).encode() + b"\n" for row in new.values())
        self.results.update(new)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        print(*map(json.dumps, read_prompts(sys.argv[1])), sep="\n")
    except (BadFile, OSError) as error:
        sys.exit(f"error: {error}")
