"""Every name that a user's program may rely on, a line each: python -m tests.contract.surface"""

import argparse
import importlib

from edge.cli.main import COMMANDS
from edge.config.settings import Config
from edge.console.lines import LineFile
from edge.dialog.bank import Bank
from edge.dialog.faces import FaceFile
from edge.dialog.repertoire import load_repertoire
from edge.dialog.script import Script
from edge.export.windows import FEATURES_HEADER as HEADER
from edge.study.protocol import Protocol
from edge.wire.schemas import schemas


def arguments(parser, place):
    yield place
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from arguments(inner, f"{place} {name}")
        elif action.dest != "help":
            for name in action.option_strings or [action.metavar or action.dest]:
                yield f"{place} {name}"
                yield from (f"{place} {name} = {choice}" for choice in action.choices or ())


def fields(schema, place, root=None):
    """Each field with its types, and each value that it has a name for."""
    root = root or schema
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
    for option in schema.get("anyOf", ()):
        yield from fields(option, place, root)
    for name, inner in schema.get("properties", {}).items():
        yield from fields(inner, f"{place}.{name}", root)
    for key, suffix in (("items", "[]"), ("additionalProperties", ".*"), ("propertyNames", " key")):
        if isinstance(schema.get(key), dict):
            yield from fields(schema[key], place + suffix, root)
    if values := schema.get("enum") or ([schema["const"]] if "const" in schema else ()):
        yield from (f"{place} = {value}" for value in values)
    elif "type" in schema and "properties" not in schema:
        yield f"{place}: {schema['type']}"


def surface():
    lines = []
    for name in COMMANDS:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"edge.cli.{name}").add_arguments(parser)
        lines += arguments(parser, f"affectd {name}")
    for stem, schema in schemas().items():
        lines += fields(schema, f"mqtt {stem}")
    for model in (Config, Bank, Script, FaceFile, LineFile, Protocol):
        lines += fields(model.model_json_schema(), f"toml {model.__name__.lower()}")
    lines += (f"features column {name}" for name in HEADER)
    repertoire = load_repertoire()
    lines += (f"script topic {topic.id}" for topic in repertoire.script.topics)
    return sorted(set(lines))


if __name__ == "__main__":
    print(*surface(), sep="\n")
