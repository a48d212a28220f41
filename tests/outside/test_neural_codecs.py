"""Mimi with its real weights; EnCodec and DAC as tiny untrained models, which check the route alone."""

import numpy as np
import pytest
import yaml

from copysynth.components.hub_client import hub_files
from copysynth.core.errors import Unavailable
from copysynth.systems import NeuralCodec
from tests.support import ROOT, speech


def test_the_readmes_recipe_on_mimi(desk, monkeypatch):
    monkeypatch.delenv("COPYSYNTH_OFFLINE")
    try:
        hub_files("kyutai/mimi", None)
    except Unavailable as error:
        pytest.skip(str(error))
    recipe = next(
        line for line in (ROOT / "README.md").read_text().splitlines() if "kind: neural_codec" in line
    )
    tables = desk.record(1).study(systems=yaml.safe_load(recipe), metrics=["stoi"], rate=24_000).run()
    output = tables.outputs.iloc[0]
    assert output["kbps"] == pytest.approx(8 * 11 * 12.5 / 1000)
    assert (
        abs(output["delay_ms"]) < 1,
        output["real_time_factor"] > 0,
        tables.scores["value"][0] > 0.85,
    ) == (True,) * 3


@pytest.mark.parametrize("family", ["encodec", "dac"])
def test_fewer_codebooks_give_what_the_model_itself_gives_for_them(family, tmp_path):
    import torch
    import transformers

    torch.manual_seed(0)
    if family == "encodec":
        config = transformers.EncodecConfig(hidden_size=16, num_filters=4, normalize=True)
        network, options = transformers.EncodecModel(config).eval(), {"bandwidth": 1.5}
        for layer in network.quantizer.layers:
            layer.codebook.embed.normal_(std=0.05)
    else:
        config = transformers.DacConfig(encoder_hidden_size=4, decoder_hidden_size=32, sampling_rate=24_000)
        network, options = transformers.DacModel(config).eval(), {"n_quantizers": 2}
    network.save_pretrained(tmp_path)
    codec, audio = NeuralCodec(model=str(tmp_path), codebooks=2), speech(0, 24_000)[:12_800]
    codec.bind(codec.gather(None))
    features = codec.analyze(audio, 24_000)
    with torch.inference_mode():
        expected = network(torch.tensor(audio[None, None]).float(), **options).audio_values.ravel().numpy()
    np.testing.assert_allclose(codec.synthesize(features, 24_000, 0)[0], expected, atol=1e-5)
    assert codec.bits(features) == 2 * 10 * 12_800 // config.hop_length
