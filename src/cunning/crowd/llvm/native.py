"""Compiles IR for this CPU, keeps the machine code on disk, and loads it."""

import contextlib
import ctypes
import functools
import hashlib
import os
import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import llvmlite.binding as llvm  # type: ignore[import-untyped]

from ...formats.atomic import write_atomically
from ...version import VERSION

CACHE_FORMAT = 1
MOST_CACHED = 256
_SUFFIX = ".crowd"
_DIGEST_SIZE = hashlib.sha256().digest_size
_LOCK = threading.Lock()


@functools.cache
def host() -> tuple[str, str]:
    """Return the name and the features of this CPU."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def vector_bytes() -> int:
    """Return the size of this CPU's widest vectors."""
    features = host()[1].split(",")
    return 64 if "+avx512bw" in features else 32 if "+avx2" in features else 16


class Library:
    """Machine code in memory, for as long as this object lives."""

    def __init__(self, text: str, cache: Path | None) -> None:
        # The IR stands for the definition: it has all that the machine code is made from.
        about = (CACHE_FORMAT, VERSION, llvm.llvm_version_info, *host())
        key = hashlib.sha256(f"{about} {llvm.get_process_triple()} {text}".encode()).digest()
        file = None if cache is None else cache / f"{key.hex()[:32]}{_SUFFIX}"
        machine_code = None if file is None else _read(file, key)
        with _LOCK:
            if machine_code is None:
                machine_code = _compile(text)
                if file is not None:
                    _write(file, key, machine_code)
            _link_to_pythons_math(text)
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target())
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
            self._engine.finalize_object()

    def function(self, name: str) -> Callable[[int], None]:
        """Return a function that takes one address."""
        return ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._engine.get_function_address(name))


def _link_to_pythons_math(text: str) -> None:
    """On Windows LLVM takes a function from whichever library was loaded last, and their results differ."""
    if sys.platform == "win32":
        for name in re.findall(r"^declare double @(\w+)\(", text, re.MULTILINE):
            llvm.add_symbol(name, ctypes.cast(ctypes.cdll.ucrtbase[name], ctypes.c_void_p).value)


def _target() -> llvm.TargetMachine:
    cpu, features = host()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu, features, opt=2, jit=True)


def _compile(text: str) -> bytes:
    target, module = _target(), llvm.parse_assembly(text, llvm.create_context())
    module.triple, module.data_layout = llvm.get_process_triple(), str(target.target_data)
    module.verify()
    # LLVM's own pipeline takes much longer, and does little more for code that is already in vectors.
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_always_inliner_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_simplify_cfg_pass()
    passes.add_instruction_combine_pass()
    passes.add_dead_store_elimination_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, llvm.create_pass_builder(target, llvm.create_pipeline_tuning_options()))
    return bytes(target.emit_object(module))


def _read(file: Path, key: bytes) -> bytes | None:
    """Return nothing for a file that is missing, damaged or meant for other code."""
    try:
        content = file.read_bytes()
    except OSError:
        return None
    digest, machine_code = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
    return machine_code if hashlib.sha256(key + machine_code).digest() == digest else None


def _write(file: Path, key: bytes, machine_code: bytes) -> None:
    """A cache that cannot be written only costs time."""
    with contextlib.suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(file, hashlib.sha256(key + machine_code).digest() + machine_code)
        ours = file.parent.glob(f"{'[0-9a-f]' * 32}{_SUFFIX}")
        for old in sorted(ours, key=os.path.getmtime)[:-MOST_CACHED]:
            old.unlink()
