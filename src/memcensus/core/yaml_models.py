"""Reading YAML into validated models, with errors that fit one line."""

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from memcensus.core import bundle
from memcensus.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


def suggestion(word: str, known: Iterable[str]) -> str:
    names = sorted(known)
    nearest = difflib.get_close_matches(word, names, n=1, cutoff=0.5)
    return f"did you mean {nearest[0]!r}?" if nearest else f"expected one of {', '.join(names)}"


class Strict(BaseModel):
    """A model that refuses unknown keys and names the nearest known one."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            known = {field.alias or name for name, field in cls.model_fields.items()}
            for key in data:
                if key not in known:
                    raise ValueError(f"unknown key {key!r}; {suggestion(str(key), known)}")
        return data


class _Rules(yaml.constructor.SafeConstructor):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"key {key.value!r} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_whole_number(self, node: yaml.ScalarNode) -> int | str:
        # YAML would read the id 007 as 7, and 010 as 8.
        number = self.construct_yaml_int(node)
        return number if str(number) == node.value else str(node.value)


def _loader(base: type) -> Any:
    loader: Any = type("Loader", (_Rules, base), {})
    loader.add_constructor("tag:yaml.org,2002:int", _Rules.construct_whole_number)
    loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
    return loader


_PYTHON_LOADER = _loader(yaml.SafeLoader)
# libyaml is faster, but has worse errors and crashes on deep nesting: not for users' files.
_C_LOADER = _loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader))
_BUNDLED = [bundle.ROOT / name for name in ("dbt_project", "expectations")]


def read_mapping(path: Path) -> dict[str, Any]:
    loader = _C_LOADER if any(map(path.is_relative_to, _BUNDLED)) else _PYTHON_LOADER
    try:
        data = yaml.load(path.read_bytes(), loader)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{path} is not a YAML file") from None
    if data is None:
        return {}
    if not isinstance(data, dict):
        raise InputError(f"{path} must hold keys and values, such as 'name: acme'")
    return data


def validated(model: type[Model], data: object, origin: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"])
        message = first["msg"].removeprefix("Value error, ")
        raise InputError(": ".join(filter(None, [str(origin or ""), key, message]))) from None
