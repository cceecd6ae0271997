"""A released call, field or enum value never changes. released.txt has a line for each."""

import subprocess
from pathlib import Path

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet

HERE = Path(__file__).resolve().parent
PROTO = HERE.parents[1] / "proto"


def lines_of_enum(prefix, enum):
    return [f"{prefix}.{enum.name}.{value.name} = {value.number}" for value in enum.value]


def lines_of_message(prefix, message):
    name = f"{prefix}.{message.name}"
    yield name
    for field in message.field:
        kind = field.type_name[1:] or FieldDescriptorProto.Type.Name(field.type)[5:].lower()
        if field.label == field.LABEL_REPEATED:
            kind = f"repeated {kind}"
        elif field.proto3_optional:
            kind = f"optional {kind}"
        elif field.HasField("oneof_index"):
            kind += f" in {message.oneof_decl[field.oneof_index].name}"
        yield f"{name}.{field.name} = {field.number}: {kind}, in JSON {field.json_name}"
    for nested in message.nested_type:
        yield from lines_of_message(name, nested)
    for enum in message.enum_type:
        yield from lines_of_enum(name, enum)


def lines_of_file(file):
    for message in file.message_type:
        yield from lines_of_message(file.package, message)
    for enum in file.enum_type:
        yield from lines_of_enum(file.package, enum)
    for service in file.service:
        for call in service.method:
            takes = "stream " * call.client_streaming + call.input_type[1:]
            gives = "stream " * call.server_streaming + call.output_type[1:]
            yield f"{file.package}.{service.name}/{call.name}: {takes} -> {gives}"


def current_lines():
    """Each names its file too, since programs include or import what is generated from that."""
    command = ["protoc", f"-I{PROTO}", "-o/dev/stdout", *PROTO.rglob("*.proto")]
    files = FileDescriptorSet.FromString(subprocess.check_output(command)).file
    return {f"{Path(file.name).name} {line}" for file in files for line in lines_of_file(file)}


def released_lines():
    return set((HERE / "released.txt").read_text().splitlines())


def test_nothing_that_is_released_has_changed_or_gone():
    assert sorted(released_lines() - current_lines()) == []


def test_all_that_is_new_is_listed():
    new = sorted(current_lines() - released_lines())
    assert not new, "add these lines to released.txt:\n" + "\n".join(new)
