"""One LiteRT model, as a function of one input."""

import os
import sys
from pathlib import Path
from threading import BoundedSemaphore
from typing import Any

import numpy as np

from livefaces.errors import LivefacesError
from livefaces.quiet import native_chatter_dropped


def read_model(path: Path) -> bytes:
    if not path.is_file():
        raise LivefacesError(f"{path}: this model is missing. Install livefaces again.")
    return path.read_bytes()


class LiteModel:
    """Runs on the calling thread: these networks are too small to gain from more.

    An interpreter serves one call at a time, so threads that overlap get further ones, up to one a core.
    `shape` replaces that of the model's input.
    """

    def __init__(self, content: bytes, shape: tuple[int, ...] = ()) -> None:
        self._content, self._shape, self._turns = content, shape, BoundedSemaphore(os.process_cpu_count() or 1)
        self._idle = [first := self._load()]
        self._input = first.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in first.get_output_details()]

    def __call__(self, sample: np.ndarray) -> list[np.ndarray]:
        """The outputs for one sample, all without the batch axis."""
        with self._turns:
            try:
                interpreter = self._idle.pop()
            except IndexError:
                interpreter = self._load()
            interpreter.set_tensor(self._input, sample[None])
            interpreter.invoke()
            outputs = [interpreter.get_tensor(index)[0] for index in self._outputs]
            self._idle.append(interpreter)
        return outputs

    def _load(self) -> Any:
        try:
            from ai_edge_litert.interpreter import Interpreter
        except (ImportError, OSError) as error:
            advice = "Install livefaces again."
            if sys.platform == "win32" and not isinstance(error, ModuleNotFoundError):  # its wheel leaves the DLLs out
                advice = "Install Microsoft's newest Visual C++ runtime: https://aka.ms/vs/17/release/vc_redist.x64.exe"
            raise LivefacesError(f"LiteRT cannot be loaded ({str(error).removesuffix('.')}). {advice}") from None
        with native_chatter_dropped(rb"INFO: Created TensorFlow Lite"):
            interpreter = Interpreter(model_content=self._content, num_threads=1)
            if self._shape:
                interpreter.resize_tensor_input(interpreter.get_input_details()[0]["index"], (1, *self._shape))
            interpreter.allocate_tensors()
        return interpreter
