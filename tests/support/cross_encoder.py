"""Exports a BERT cross-encoder to ONNX, for a mirror of the hub that holds only its safetensors."""

import json
from pathlib import Path

import onnx
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file


def export(repository, folder):
    def fetched(name):
        return Path(hf_hub_download(repository, name, token=False))

    config = json.loads(fetched("config.json").read_text(encoding="utf-8"))
    heads, width = config["num_attention_heads"], config["hidden_size"]
    nodes = []

    def node(operation, *inputs):
        nodes.append(f"v{len(nodes)} = {operation}({', '.join(inputs)})")
        return f"v{len(nodes) - 1}"

    def dense(name, states):
        return node("Gemm<transB=1>", states, f"{name}_weight", f"{name}_bias")

    def norm(name, *parts):
        weights = f"{name}_LayerNorm_weight", f"{name}_LayerNorm_bias"
        return node("LayerNormalization<epsilon=1e-12>", node("Sum", *parts), *weights)

    def shaped(states, *shape):
        return node("Reshape", states, node(f"Constant<value_ints={list(shape)}>"))

    zero, one = (node(f"Constant<value_int={number}>") for number in (0, 1))
    ids, segments = shaped("input_ids", -1), shaped("token_type_ids", -1)
    tables = {
        "word": ids,
        "token_type": segments,
        "position": node("Range", zero, node("Size", ids), one),
    }
    rows = [
        node("Gather", f"embeddings_{name}_embeddings_weight", at) for name, at in tables.items()
    ]
    states = norm("embeddings", *rows)
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder_layer_{number}"
        parts = [
            dense(f"{layer}_attention_self_{part}", states) for part in ("query", "key", "value")
        ]
        attention = f"Attention<q_num_heads={heads}, kv_num_heads={heads}>"
        attended = shaped(
            node(attention, *(shaped(part, 1, -1, width) for part in parts)), -1, width
        )
        states = norm(
            f"{layer}_attention_output", states, dense(f"{layer}_attention_output_dense", attended)
        )
        inner = node("Gelu", dense(f"{layer}_intermediate_dense", states))
        states = norm(f"{layer}_output", states, dense(f"{layer}_output_dense", inner))
    first = shaped(node("Gather", states, zero), 1, width)
    logits = dense("classifier", node("Tanh", dense("pooler_dense", first)))
    model = onnx.parser.parse_model(
        f"""<ir_version: 10, opset_import: ["": 23]>
        bert (int64[1, n] input_ids, int64[1, n] token_type_ids) => (float[1, 1] {logits})
        {{ {" ".join(nodes)} }}"""
    )
    for name, tensor in load_file(fetched("model.safetensors")).items():
        name = name.removeprefix("bert.").replace(".", "_")
        model.graph.initializer.append(onnx.numpy_helper.from_array(tensor, name))
    onnx.save(model, folder / "model.onnx")
    (folder / "tokenizer.json").symlink_to(fetched("tokenizer.json"))
    return folder
