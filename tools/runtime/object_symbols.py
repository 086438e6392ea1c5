"""Reads the symbol table of an ELF or a Mach-O object."""

import struct
from typing import Any, NamedTuple

import llvmlite.binding

_llvm: Any = llvmlite.binding
_ELF_SYMBOL = struct.Struct("<I2xHQQ")
_MACH_O_MAGIC = b"\xcf\xfa\xed\xfe"
_MACH_O_HEADER = struct.Struct("<16xI12x")
_MACH_O_SYMBOL = struct.Struct("<IxB2xQ")
_LC_SYMTAB = 2


class Symbol(NamedTuple):
    name: str
    section: int
    """The index of its section, or 0 if it is undefined."""
    offset: int
    byte_count: int
    """0 in Mach-O, which records no size."""


def _read_name(data: bytes, start: int) -> str:
    return data[start : data.index(0, start)].decode()


def _read_elf_symbols(code: bytes) -> list[Symbol]:
    sections = _llvm.ObjectFileRef.from_data(code).sections()
    tables = {s.name(): s.data() for s in sections if s.name() in (b".symtab", b".strtab")}
    return [
        Symbol(_read_name(tables[b".strtab"], start), *fields)
        for start, *fields in _ELF_SYMBOL.iter_unpack(tables.get(b".symtab", b""))
    ]


def _read_mach_o_symbols(code: bytes) -> list[Symbol]:
    (command_count,), command_start = _MACH_O_HEADER.unpack_from(code), _MACH_O_HEADER.size
    for _ in range(command_count):
        kind, byte_count = struct.unpack_from("<II", code, command_start)
        if kind == _LC_SYMTAB:
            start, count, names_start = struct.unpack_from("<III", code, command_start + 8)
            table = code[start : start + count * _MACH_O_SYMBOL.size]
            return [
                Symbol(_read_name(code, names_start + name).removeprefix("_"), section, offset, 0)
                for name, section, offset in _MACH_O_SYMBOL.iter_unpack(table)
            ]
        command_start += byte_count
    return []


def read_symbols(code: bytes) -> list[Symbol]:
    """Return the symbols of the object `code`, under their names in C."""
    return (_read_mach_o_symbols if code.startswith(_MACH_O_MAGIC) else _read_elf_symbols)(code)
