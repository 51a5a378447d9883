"""Each outside model used as its own docs show, for `test_outside_models.py` to compare with.

    python makers_way.py OUTPUT TARGET...     all at 16 kHz, with a peak of 0.5

It also saves a small, untrained x-vector model as `xvector`, and its trunk alone as `trunk`.
"""

import json
import sys

import soundfile
import torch
import transformers

from ivc_tools.evaluation.imports import import_with_stand_in

resemblyzer, distillmos = map(import_with_stand_in, ("resemblyzer", "distillmos"))
torch.set_grad_enabled(False)
torch.set_num_threads(1)
heard, *targets = (soundfile.read(path, dtype="float32")[0] for path in sys.argv[1:])

encoder = resemblyzer.VoiceEncoder("cpu")
voice = encoder.embed_speaker([*map(resemblyzer.preprocess_wav, targets)])
scores = {"target_sim": float(voice @ encoder.embed_utterance(resemblyzer.preprocess_wav(heard)))}
scores["mos"] = distillmos.ConvTransformerSQAModel().eval()(torch.from_numpy(heard)[None]).item()

sizes = transformers.Wav2Vec2Config(
    hidden_size=32,
    num_hidden_layers=1,
    num_attention_heads=2,
    intermediate_size=32,
    conv_dim=[16] * 7,
    tdnn_dim=[16] * 5,
    xvector_output_dim=8,
    initializer_range=1.0,
)
torch.manual_seed(0)
network = transformers.Wav2Vec2ForXVector(sizes).eval()
features = transformers.Wav2Vec2FeatureExtractor()
for folder, model in {"xvector": network, "trunk": network.wav2vec2}.items():
    model.save_pretrained(folder)
    features.save_pretrained(folder)
batches = (features(x, sampling_rate=16000, return_tensors="pt") for x in (heard, targets[0]))
embeddings = [network(**batch).embeddings for batch in batches]
scores["xvector_sim"] = torch.cosine_similarity(*embeddings).item()
print(json.dumps(scores))
