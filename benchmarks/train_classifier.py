"""Train the DistilBERT classifier of the OLID or CallMe table, and print its macro F1.

python benchmarks/train_classifier.py DATA_FOLDER olid --output MODEL_FOLDER
"""

import argparse
import json
import tempfile
from pathlib import Path

import pandas as pd
import transformers
from sklearn.metrics import f1_score

from textattack_relitc.core.backends.compute import default_device
from textattack_relitc.core.backends.kernels import has_bfloat16

BASE = "distilbert/distilbert-base-uncased"
ROWS = 5600  # enough for a macro F1 above 0.75, in minutes on two cores
LABELS = {"olid": ["inoffensive", "offensive"], "callme": ["neutral", "sexist"]}


def train(data: Path, name: str, output: Path) -> float:
    """Train for one epoch on a sample of the training split; return the test split's macro F1."""
    transformers.set_seed(0)
    device = default_device()
    tokenizer = transformers.AutoTokenizer.from_pretrained(BASE)
    labels = dict(enumerate(LABELS[name]))
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        BASE, id2label=labels, label2id={label: index for index, label in labels.items()}
    )
    model.distilbert.embeddings.requires_grad_(False)
    model.distilbert.transformer.layer[:2].requires_grad_(False)

    def read(split: str) -> list[dict[str, object]]:
        table = pd.read_csv(data / name / f"{split}.csv", keep_default_na=False)
        if split == "train":
            table = table.sample(min(ROWS, len(table)), random_state=0)
        return [
            {**tokenizer(text, truncation=True, max_length=64), "label": label}
            for text, label in zip(table.text, table.label, strict=True)
        ]

    with tempfile.TemporaryDirectory() as scratch:
        arguments = transformers.TrainingArguments(
            scratch,
            num_train_epochs=1,
            per_device_train_batch_size=32,
            per_device_eval_batch_size=32,
            learning_rate=1e-4,
            warmup_ratio=0.06,
            group_by_length=True,
            use_cpu=device.type == "cpu",
            bf16=has_bfloat16(device),
            save_strategy="no",
            report_to=[],
        )
        trainer = transformers.Trainer(
            model, arguments, train_dataset=read("train"), processing_class=tokenizer
        )
        trainer.train()
        trainer.args.group_by_length = False
        predicted = trainer.predict(read("test"))
        trainer.save_model(str(output))
    score = float(f1_score(predicted.label_ids, predicted.predictions.argmax(-1), average="macro"))
    (output / "macro_f1.json").write_text(json.dumps(score))
    return score


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("name", choices=LABELS)
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    print(f"macro F1: {train(args.data, args.name, args.output):.3f}")
