"""The engine: a mapping and the controls, applied block by block to a file or to a stream."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ivc_tools.arrays import Floats
from ivc_tools.conversion.controls import Controls, plan_pitch
from ivc_tools.conversion.editing import edit
from ivc_tools.conversion.mapping import Mapping
from ivc_tools.conversion.method import SourceSpeech
from ivc_tools.conversion.methods import find_method
from ivc_tools.conversion.segments import in_segments
from ivc_tools.conversion.speech import find_speech
from ivc_tools.dsp.limiter import as_loud_as, limit, without_offset
from ivc_tools.dsp.memory import ALONE, Memory
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.dsp.tempo import change_tempo
from ivc_tools.models.identity import UNKNOWN, require_same_model
from ivc_tools.models.model import Model


class Converter:
    """With no mapping, it applies only the controls. `model` is called only if it is needed."""

    def __init__(
        self,
        mapping: Mapping | None,
        controls: Controls,
        model: Callable[[], Model],
        name: str = "the mapping",
    ) -> None:
        if mapping and mapping.model_id != UNKNOWN:
            require_same_model("model", {name: mapping.model_id, "this run": model().id})
        self.mapping, self.controls, self._model = mapping, controls, model

    def convert(self, blocks: Iterable[Floats], rate: int, threads: int = 1) -> Iterator[Floats]:
        """A recording of any length."""
        output = in_segments(lambda x: self.convert_block(x.samples, rate), blocks, rate, threads)
        tempo = self.controls.tempo
        return output if tempo == 1 else change_tempo(output, rate, tempo)

    def convert_block(self, samples: Floats, rate: int, memory: Memory = ALONE) -> Floats:
        if self.mapping:
            return limit(self._map(self.mapping, samples, rate, memory), rate)
        return limit(self._edit(samples, rate, memory), rate)

    def _edit(self, samples: Floats, rate: int, memory: Memory) -> Floats:
        """All of the sound, but for an offset, which would turn into a buzz."""
        body = without_offset(samples, memory)
        f0 = track_pitch(body, rate, memory=memory)
        new_f0 = plan_pitch(f0, None, self.controls, memory)
        source = SourceSpeech(body, rate, f0, new_f0, 1, self._model, memory)
        edited = as_loud_as(body, edit(source, self.controls.formant_shift), rate, memory)
        return samples + (edited - body)

    def _map(self, mapping: Mapping, samples: Floats, rate: int, memory: Memory) -> Floats:
        """Only the speech, and apart from its background."""
        speech = find_speech(samples, rate, memory)
        if not speech.seconds:
            return samples
        method, controls, voice = find_method(mapping.method), self.controls, speech.voice
        f0 = track_pitch(
            voice, rate, mapping.source_pitch.range, stride=method.pitch_stride, memory=memory
        )
        new_f0 = plan_pitch(f0, (mapping.source_pitch, mapping.target_pitch), controls, memory)
        source = SourceSpeech(voice, rate, f0, new_f0, controls.amount, self._model, memory)
        converted = method.convert(source, mapping.transform)
        if controls.formant_shift:
            again = replace(source, samples=converted, f0=new_f0, memory=memory.apart("formants"))
            converted = edit(again, controls.formant_shift)
        change = as_loud_as(voice, converted, rate, memory) - voice
        return samples + speech.in_place(change - controls.amount * speech.mingled)
