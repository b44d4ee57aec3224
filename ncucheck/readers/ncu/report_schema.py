"""The few protobuf fields of an .ncu-rep that ncucheck reads; the parser skips the rest."""

from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# "number name type"; [] marks a repeated field. Text is declared as bytes: it may not be UTF-8.
MESSAGES = {
    "FileHeader": "1 version uint32",
    "BlockHeader": (
        "1 sources uint32, 2 kernels uint32, 3 session Session, 4 strings Strings, "
        "5 payload_size uint32, 7 ranges uint32, 8 command_lists uint32, 9 graphs uint32"
    ),
    "Strings": "1 items bytes[]",
    "Session": (
        "3 host System, 6 devices bytes[], 8 versions Version[], 10 gui GuiSettings, "
        "11 command bytes"
    ),
    "System": "6 platform uint32",
    "Version": "1 provider bytes, 2 version bytes",
    "GuiSettings": "8 clock_control bytes, 11 replay_mode bytes",
    "Kernel": (
        "5 mangled bytes, 6 function bytes, 7 demangled bytes, 10 grid Shape, 11 block Shape, "
        "13 metrics Metric[], 21 nvtx Nvtx, 25 clock ClockStatus"
    ),
    "Range": "4 metrics Metric[], 10 nvtx Nvtx, 12 clock ClockStatus",
    "Graph": "4 metrics Metric[], 10 nvtx Nvtx, 13 clock ClockStatus",  # and command lists
    "Shape": "1 x uint64, 2 y uint64, 3 z uint64",
    "ClockStatus": "1 asked_for_lock bool, 2 ran_locked bool",
    "Metric": "1 name uint32, 2 value Value",
    "Value": "1 text bytes, 2 f32 float, 3 f64 double, 4 u32 uint32, 5 u64 uint64",
    "Nvtx": "2 threads NvtxThread[], 3 spans NvtxSpans[]",
    "NvtxThread": "2 stacks NvtxStack[]",
    "NvtxStack": "3 ranges NvtxPushed[]",
    "NvtxPushed": "1 name bytes",
    "NvtxSpans": "3 ranges NvtxSpan[]",
    "NvtxSpan": "2 name bytes",
}


@cache
def message_classes() -> dict[str, Any]:
    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="report.proto", package="report")
    for message_name, fields in MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for description in fields.split(", "):
            number, name, kind = description.split()
            label = kinds.LABEL_REPEATED if kind.endswith("[]") else kinds.LABEL_OPTIONAL
            field = message.field.add(name=name, number=int(number), label=label)
            kind = kind.removesuffix("[]")
            if kind in MESSAGES:
                field.type, field.type_name = kinds.TYPE_MESSAGE, f".report.{kind}"
            else:
                field.type = kinds.Type.Value(f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return {
        name: message_factory.GetMessageClass(pool.FindMessageTypeByName(f"report.{name}"))
        for name in MESSAGES
    }
