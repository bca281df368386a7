"""One run of the gate, from its options to its result."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcensus.config.store import Store
from memcensus.errors import InputError
from memcensus.readers.markdown.folder import read_folder
from memcensus.tools.gate import claims, git, inputs, judge, output, stamp, verify


@dataclass(frozen=True)
class Options:
    incoming: list[Path]
    store: Path
    commit: str | None = None
    base: Path | None = None
    claims_file: Path | None = None
    should_stamp: bool = False
    should_verify: bool = False


def run_gate(options: Options, settings: Store) -> dict[str, Any]:
    _check_usage(options)
    if options.should_verify:
        return _verify(options, settings)
    base = read_folder(options.base, settings).records if options.base else None

    def decide() -> tuple[inputs.Merge, list[judge.Decision]]:
        if options.commit:
            merge = git.read_staged(options.store, options.commit, settings)
        else:
            merge = inputs.read_merge(options.incoming, options.store, settings)
        return merge, judge.Judge(merge, settings.id_field, base).decisions()

    merge, decisions = decide()
    stamped, notes = stamp.stamp(decisions if options.should_stamp else [], settings.id_field)
    if stamped:
        merge, decisions = decide()
    if options.claims_file:
        claims.claim(decisions, options.claims_file, settings.id_field)
    notes += [f"The store's {path} {reason}." for path, reason in merge.unread.items()]
    return output.as_json(decisions, judge.VERDICTS, stamped, merge.notes + notes)


def _check_usage(options: Options) -> None:
    if options.commit and (options.incoming or options.should_stamp or options.should_verify):
        raise InputError("--git takes the store alone, and neither --stamp nor --verify")
    if not options.commit and not options.incoming:
        raise InputError("name the incoming files and then the store: gate INCOMING STORE")
    if options.should_verify and (options.should_stamp or options.base):
        raise InputError("--stamp and --base are for before a merge, and --verify for after it")


def _verify(options: Options, settings: Store) -> dict[str, Any]:
    reports = [each for each in options.incoming if each.suffix == ".json" and not each.is_dir()]
    others = [each for each in options.incoming if each not in reports]
    merge = inputs.read_merge(others, options.store, settings)
    before = verify.tokens_of_files(merge, settings.id_field) if others else []
    before += [each for report in reports for each in verify.tokens_of_report(report)]
    decisions = verify.verify(before, merge.store, settings.id_field)
    return output.as_json(decisions, verify.VERDICTS, {}, [])
