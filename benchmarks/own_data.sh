#!/usr/bin/env bash
# Train on other label sets through the command, and score each on its test set.
# usage: NERLAB_DATA=DIR benchmarks/own_data.sh   (with nerlab and its transformer extra on the PATH)
set -euo pipefail
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
python3 -m zipfile --extract "$NERLAB_DATA/nltk_data/corpora/conll2000.zip" .
wnut=$NERLAB_DATA/tweets/wnut17

# usage: measure NAME SEEDS TEST TRAIN [OPTIONS]
measure() {
  for seed in $2; do
    SECONDS=0
    nerlab train "${@:4}" --seed "$seed" -o own.model > /dev/null 2>&1
    echo "$1, seed $seed, $SECONDS s: $(nerlab evaluate "$3" --model own.model | tail -n 1)"
  done
}
for domain in ai music science; do
  files=$NERLAB_DATA/domains/crossner/$domain
  measure "CrossNER $domain" "0 1 2" "$files/test.txt" "$files/train.txt"
  measure "CrossNER $domain, transformer" 0 "$files/test.txt" "$files/train.txt" \
    --valid "$files/dev.txt" --model transformer --epochs 10
done
measure WNUT-17 "0 1 2" "$wnut/test.txt" "$wnut/train.txt" --valid "$wnut/dev.txt"
measure CoNLL-2000 0 conll2000/test.txt conll2000/train.txt
