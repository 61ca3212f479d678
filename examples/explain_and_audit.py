"""Ask both questions of a Hugging Face classifier."""

from textattack_relitc import audit, explain

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TEXTS = ["The noodles were delicious and arrived piping hot.", "I'm not a fan of the new menu."]

for record in explain(MODEL, TEXTS):
    print(f"{record.label} -> {record.edited_label}: {record.edited}")

for record in audit(MODEL, TEXTS, attack="misspelling"):
    print(f"{record.status}: {record.edited or record.reason}")
