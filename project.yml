title: "spacy-headsup"
description: "The papers' tables and ours. docs/reproducing.md explains each step and variable."

vars:
  # A folder with the open data. What it lacks is downloaded.
  data_folder: ""
  # Your own licensed treebanks.
  ptb: ""
  spmrl: ""
  encoders: "FacebookAI/roberta-base,google-bert/bert-base-cased,openai-community/gpt2"
  multilingual_encoders: "FacebookAI/xlm-roberta-base,google-bert/bert-base-multilingual-cased"
  # Sentences of each file. 0: all.
  sample: 1000
  tuning_sample: 300
  methods_sample: 0
  grammar_sentences: 0
  # Of the grammars and language models that the talk's tables compare.
  seeds: 3
  # Of the grammars that are trained and scored in one domain.
  domain_seeds: 4
  # "cpu", or "paper" for the papers' sizes.
  preset: "cpu"

directories: ["outputs"]

workflows:
  demo: [demo-rank, demo-parse, demo-evaluate, demo-grammar]
  quick: [data, small-data, everyday-data, pairs, quick-tables, quick-grammars, quick-lm]
  all: [data, small-data, everyday-data, pairs, methods, languages, score-labels, tables, rank, parse, train, evaluate, restarts, lexicalised, lm-trees, lm-train, lm-evaluate]
  paper: [data, tables]
  grammars: [data, small-data, everyday-data, rank, parse, train, evaluate, restarts, lexicalised]
  language-models: [data, small-data, pairs, lm-trees, lm-train, lm-evaluate]
  shipped: [data, labels-data, everyday-data, ship-rankings, ship-cues, ship-scorers, ablation]
  world: [data, labels-data, everyday-data, world-data, ship-world-scorer, unseen-languages, fitted-languages]
  labels: [data, labels-data, small-data, sentences-data, ship-labels, score-labels, everyday]
  multilingual: [data, multilingual-data, small-data, sentences-data, ship-world-labeller, ship-world-small, score-multilingual, bracketed]
  annotation: [data, best-trees, simulated-user]
  documents: [data, sentence-tests, score-sentences, score-measures]
  sentences: [data, sentence-tests, sentences-data, ship-sentences, ship-word-cuts, score-sentences]
  clauses: [clauses-data, score-clauses]
  small: [data, labels-data, small-data, everyday-data, ship-small, score-small]

commands:
  - name: demo-rank
    help: "Rank RoBERTa's heads on a small text of our own."
    script:
      - "python -m spacy_headsup rank spacy_headsup/data/en/sample.txt --output outputs/demo/ranking.json"
    deps: ["spacy_headsup/data/en/sample.txt"]
    outputs: ["outputs/demo/ranking.json"]

  - name: demo-parse
    help: "Parse the words of the sample trees with that ranking."
    script:
      - "python -m spacy_headsup parse projects/demo/trees.mrg --ranking outputs/demo/ranking.json --output outputs/demo/parsed.mrg"
    deps: ["projects/demo/trees.mrg", "outputs/demo/ranking.json"]
    outputs: ["outputs/demo/parsed.mrg"]

  - name: demo-evaluate
    help: "Score the parses. The sample trees are model-labelled, so this is not a result."
    script:
      - "python -m spacy_headsup evaluate projects/demo/trees.mrg --predicted outputs/demo/parsed.mrg --output outputs/demo/scored.mrg"
    deps: ["projects/demo/trees.mrg", "outputs/demo/parsed.mrg"]
    outputs: ["outputs/demo/scored.mrg"]

  - name: demo-grammar
    help: "Train a small neural PCFG on the parses, and draw its analysis."
    script:
      - "python -m spacy_headsup grammar train outputs/demo/parsed.mrg --from trees --nonterminals 6 --preterminals 10 --batch-size 4 --epochs 10 --restart --output outputs/demo/grammar"
      - "python -m spacy_headsup grammar analyse outputs/demo/grammar projects/demo/trees.mrg"
    deps: ["projects/demo/trees.mrg", "outputs/demo/parsed.mrg"]
    outputs: ["outputs/demo/grammar/grammar.safetensors", "outputs/demo/grammar/analysis/index.html"]

  - name: data
    help: "Get the open treebanks and the raw text."
    script:
      - "python -m projects.data.get_data assets --data-folder=${vars.data_folder} --ptb=${vars.ptb}"
    deps: ["projects/data/sources/base.json"]
    outputs: ["assets"]

  - name: everyday-data
    help: "Get everyday English: dialogue, forums, court opinions, novels and reviews."
    script:
      - "python -m projects.data.get_data assets --sources projects/data/sources/sentences.json --only=raw_everyday --data-folder=${vars.data_folder}"
    deps: ["projects/data/sources/sentences.json"]
    outputs: ["assets/raw_everyday"]

  - name: quick-tables
    help: "Write the paper's Tables 1, 2, 3 and 5 and its Figure 1, on a small sample."
    script:
      - "python -m projects.reports.paper assets outputs/store outputs/quick/paper --encoders=${vars.encoders} --multilingual-encoders=${vars.multilingual_encoders} --sample=80 --tuning-sample=40"
    deps: ["assets"]
    outputs: ["outputs/quick/paper/tables.md"]

  - name: quick-grammars
    help: "Write the paper's Table 4 and the talk's tables of grammars, from one short run of each."
    script:
      - "python -m projects.reports.grammars.workflow parse assets outputs/quick/grammars --int8 --sentences 400 --max-words 25"
      - "python -m projects.reports.grammars.workflow train assets outputs/quick/grammars --seeds 1 --domain-seeds 1 --sentences 1500 --epochs 3"
      - "python -m projects.reports.grammars.workflow evaluate assets outputs/quick/grammars --seeds 1 --domain-seeds 1 --sentences 1500 --sample 100"
      - "python -m projects.reports.grammars.extensions lexicalised assets outputs/quick/grammars --seeds 1 --sentences 1500 --epochs 3 --sample 100"
    deps: ["assets"]
    outputs: ["outputs/quick/grammars/table4.md", "outputs/quick/grammars/talk.md", "outputs/quick/grammars/domains.md", "outputs/quick/grammars/lexicalised.md"]

  - name: quick-lm
    help: "Write the talk's table of language models, from one short run of each."
    script:
      - "python -m projects.reports.language_models.workflow split assets outputs/quick/lm --sentences 6000 --craft-sentences 600 --held-out 60 --max-words 20"
      - "python -m projects.reports.language_models.workflow parse outputs/quick/lm --grammar-epochs 3"
      - "python -m projects.reports.language_models.workflow train outputs/quick/lm --seeds 1 --epochs 2"
      - "python -m projects.reports.language_models.workflow evaluate outputs/pairs outputs/quick/lm --seeds 1 --samples 10 --max-pairs 8 --blimp=assets/blimp"
    deps: ["assets", "outputs/pairs"]
    outputs: ["outputs/quick/lm/talk.md", "outputs/quick/lm/craft.md"]

  - name: methods
    help: "Score the control, heads, cued and refined on every treebank."
    script:
      - "python -m projects.reports.methods measure assets outputs/store outputs/methods --sample ${vars.methods_sample} --ptb=${vars.ptb} --spmrl=${vars.spmrl}"
      - "python -m projects.reports.methods report outputs/methods"
    deps: ["assets", "spacy_headsup/data"]
    outputs: ["outputs/methods/methods.md"]

  - name: languages
    help: "Score the shipped XLM-R scorer on the 15 dependency treebanks."
    script:
      - "python -m projects.reports.languages assets outputs/store outputs/languages/shipped.md --no-fit"
    deps: ["assets", "spacy_headsup/data"]
    outputs: ["outputs/languages/shipped.md"]

  - name: score-labels
    help: "Score the English labeller, and learn on every treebank. This is supervised."
    script:
      - "python -m projects.reports.labels english assets outputs/store outputs/labels/english.md"
      - "python -m projects.reports.labels learn assets outputs/store outputs/labels/learn.md"
    deps: ["assets", "spacy_headsup/data"]
    outputs: ["outputs/labels/english.md", "outputs/labels/learn.md"]

  - name: sentence-tests
    help: "Get the trees that the sentence splitter is scored on."
    script:
      - "python -m projects.data.get_data assets --sources projects/data/sources/world.json --only=ud_more --data-folder=${vars.data_folder}"
      - "python -m projects.data.get_data assets --sources projects/data/sources/sentences.json --only=en_masc/split.tsv --data-folder=${vars.data_folder}"
    deps: ["projects/data/sources/world.json", "projects/data/sources/sentences.json"]
    outputs: ["assets/ud_more", "assets/en_masc/split.tsv"]

  - name: sentences-data
    help: "Get the rest of the text that the sentence splitter learns from."
    script:
      - "python -m projects.data.get_data assets --sources projects/data/sources/english.json --only=en_masc_full --data-folder=${vars.data_folder}"
      - "python -m projects.data.get_data assets --sources projects/data/sources/world.json --only=raw_world --data-folder=${vars.data_folder}"
      - "python -m projects.data.get_data assets --sources projects/data/sources/sentences.json --only=en_ud,raw_everyday,raw_other --data-folder=${vars.data_folder}"
    deps: ["projects/data/sources/english.json", "projects/data/sources/world.json", "projects/data/sources/sentences.json"]
    outputs: ["assets/en_masc_full", "assets/raw_world", "assets/en_ud", "assets/raw_everyday", "assets/raw_other"]

  - name: ship-sentences
    help: "Remake the model of sentence ends in the package."
    script:
      - "python -m projects.recipes.sentences assets spacy_headsup/data/sentences.safetensors"
    deps: ["assets"]
    outputs: ["spacy_headsup/data/sentences.safetensors"]

  - name: ship-word-cuts
    help: "Remake the model in the package that cuts words as the treebanks do."
    script:
      - "python -m projects.recipes.word_cuts assets spacy_headsup/data/word-cuts.safetensors"
    deps: ["assets"]
    outputs: ["spacy_headsup/data/word-cuts.safetensors"]

  - name: score-sentences
    help: "Score the sentence splitter in each language, and on MASC."
    script:
      - "python -m projects.reports.sentences assets outputs/sentences.md"
    deps: ["assets", "spacy_headsup/data"]
    outputs: ["outputs/sentences.md"]

  - name: score-measures
    help: "Check the measures of complexity on MASC."
    script:
      - "python -m projects.reports.measures assets outputs/labels/documents.md"
    deps: ["assets", "spacy_headsup/data"]
    outputs: ["outputs/labels/documents.md"]

  - name: clauses-data
    help: "Get CaRB's sentences and their facts."
    script:
      - "python -m projects.data.get_data assets --sources projects/data/sources/clauses.json --data-folder=${vars.data_folder}"
    deps: ["projects/data/sources/clauses.json"]
    outputs: ["assets/en_carb"]

  - name: score-clauses
    help: "Score the clauses on CaRB and on our own sentences."
    script:
      - "python -m projects.reports.clauses assets outputs/labels/clauses.md"
    deps: ["assets/en_carb", "spacy_headsup/data"]
    outputs: ["outputs/labels/clauses.md"]

  - name: best-trees
    help: "Score the ten best trees and the spans' probabilities."
    script:
      - "python -m projects.reports.best_trees assets outputs/store outputs/annotation/best.md"
    deps: ["assets/en_mctb", "spacy_headsup/data"]
    outputs: ["outputs/annotation/best.md"]

  - name: simulated-user
    help: "Count the corrections that a simulated user makes in the editor. This is supervised."
    script:
      - "python -m projects.reports.simulated_user assets outputs/annotation/corrections.md"
    deps: ["assets", "spacy_headsup/data"]
    outputs: ["outputs/annotation/corrections.md"]

  - name: tables
    help: "Write the paper's Tables 1, 2, 3 and 5 and its Figure 1."
    script:
      - "python -m projects.reports.paper assets outputs/store outputs/paper --encoders=${vars.encoders} --multilingual-encoders=${vars.multilingual_encoders} --sample=${vars.sample} --tuning-sample=${vars.tuning_sample} --ptb=${vars.ptb} --spmrl=${vars.spmrl}"
    deps: ["assets"]
    outputs: ["outputs/paper/tables.md", "outputs/paper/tables.json", "outputs/paper/figure_1.svg"]

  - name: rank
    help: "Rank heads on the words of the grammars' English training text."
    script:
      - "python -m spacy_headsup rank assets/en_craft/train.mrg --max-sentences 300 --output outputs/grammars/ranking.json"
    deps: ["assets/en_craft/train.mrg"]
    outputs: ["outputs/grammars/ranking.json"]

  - name: parse
    help: "Parse the grammars' training text."
    script:
      - "python -m projects.reports.grammars.workflow parse assets outputs/grammars --ranking outputs/grammars/ranking.json --int8 --sentences ${vars.grammar_sentences} --ptb=${vars.ptb}"
    deps: ["assets", "outputs/grammars/ranking.json"]
    outputs: ["outputs/grammars/trees"]

  - name: train
    help: "Train the PCFGs, on those trees and on raw text."
    script:
      - "python -m projects.reports.grammars.workflow train assets outputs/grammars --seeds ${vars.seeds} --domain-seeds ${vars.domain_seeds} --preset ${vars.preset} --ptb=${vars.ptb}"
    deps: ["assets", "outputs/grammars/trees"]
    outputs: ["outputs/grammars/models/craft/gold-neural-0/grammar.safetensors"]

  - name: evaluate
    help: "Analyse the PCFGs. Write the paper's Table 4 and the talk's tables of grammars."
    script:
      - "python -m projects.reports.grammars.workflow evaluate assets outputs/grammars --seeds ${vars.seeds} --domain-seeds ${vars.domain_seeds} --ptb=${vars.ptb}"
    deps: ["assets", "outputs/grammars/models/craft/gold-neural-0/grammar.safetensors", "outputs/grammars/trees"]
    outputs: ["outputs/grammars/table4.md", "outputs/grammars/talk.md", "outputs/grammars/domains.md", "outputs/grammars/grammars.json"]

  - name: restarts
    help: "Find which measure of a briefly trained grammar foretells its last F1."
    script:
      - "python -m projects.reports.grammars.restarts assets outputs/grammars --preset ${vars.preset}"
    deps: ["assets", "outputs/grammars/grammars.json"]
    outputs: ["outputs/grammars/restarts.md"]

  - name: lexicalised
    help: "Train the lexicalised PCFG, and score its dependencies on EWT."
    script:
      - "python -m projects.reports.grammars.extensions lexicalised assets outputs/grammars"
    deps: ["assets"]
    outputs: ["outputs/grammars/lexicalised.md"]

  - name: grounded
    help: "Train the grounded PCFG, and score its retrieval."
    script:
      - "python -m projects.data.get_data assets --sources projects/data/sources/nlvr.json --data-folder=${vars.data_folder}"
      - "python -m projects.reports.grammars.extensions grounded assets outputs/grammars"
    outputs: ["outputs/grammars/grounded.md"]

  - name: paper-recipe
    help: "Train a compound and a neural PCFG on court opinions, at the size and from the random start of Kim, Dyer and Rush."
    script:
      - "python -m projects.reports.grammars.extensions paper assets outputs/grammars"
    deps: ["assets"]
    outputs: ["outputs/grammars/paper.md"]

  - name: pairs
    help: "Get the minimal pairs."
    script:
      - "python -m projects.data.get_pairs outputs/pairs --data-folder=${vars.data_folder}"
      - "python -m projects.data.get_data assets --sources projects/data/sources/blimp.json --data-folder=${vars.data_folder}"
    deps: ["projects/data/sources/pairs.json", "projects/data/sources/blimp.json"]
    outputs: ["outputs/pairs", "assets/blimp"]

  - name: lm-trees
    help: "Split the language models' text, and parse it."
    script:
      - "python -m projects.reports.language_models.workflow split assets outputs/lm --ptb=${vars.ptb}"
      - "python -m projects.reports.language_models.workflow parse outputs/lm --preset ${vars.preset} --ptb=${vars.ptb}"
    deps: ["assets"]
    outputs: ["outputs/lm/splits", "outputs/lm/trees"]

  - name: lm-train
    help: "Train the LSTM, the RNNGs and the URNNGs."
    script:
      - "python -m projects.reports.language_models.workflow train outputs/lm --seeds ${vars.seeds} --preset ${vars.preset} --ptb=${vars.ptb}"
    deps: ["outputs/lm/splits", "outputs/lm/trees"]
    outputs: ["outputs/lm/models"]

  - name: lm-evaluate
    help: "Write the talk's table of language models."
    script:
      - "python -m projects.reports.language_models.workflow evaluate outputs/pairs outputs/lm --seeds ${vars.seeds} --blimp=assets/blimp --ptb=${vars.ptb}"
    deps: ["outputs/pairs", "outputs/lm/splits", "outputs/lm/models"]
    outputs: ["outputs/lm/talk.md", "outputs/lm/constructions.md", "outputs/lm/craft.md", "outputs/lm/language_models.json"]

  - name: ship-rankings
    help: "Remake the rankings in the package."
    script:
      - "python -m projects.recipes.rankings assets spacy_headsup/data/rankings"
    deps: ["assets/raw_en"]
    outputs: ["spacy_headsup/data/rankings"]

  - name: ship-cues
    help: "Remake the English cue counts in the package."
    script:
      - "python -m projects.recipes.en_cues assets spacy_headsup/data/en/cues.json"
    deps: ["assets/raw_en"]
    outputs: ["spacy_headsup/data/en/cues.json"]

  - name: ship-scorers
    help: "Remake the English span scorer in the package."
    script:
      - "python -m projects.recipes.en_roberta_base assets outputs/store spacy_headsup/data/en/roberta-base.safetensors outputs/scorers"
    deps: ["assets/raw_en", "assets/raw_everyday", "assets/en_craft", "assets/en_masc", "assets/en_masc_full", "spacy_headsup/data/rankings", "spacy_headsup/data/en/cues.json"]
    outputs: ["spacy_headsup/data/en/roberta-base.safetensors", "outputs/scorers"]

  - name: ablation
    help: "Score the English scorer's earlier stages, and its recipe with parts left out."
    script:
      - "python -m projects.reports.ablation assets outputs/store outputs/scorers outputs/ablation.md"
    deps: ["assets", "outputs/scorers"]
    outputs: ["outputs/ablation.md"]

  - name: world-data
    help: "Get raw text in 60 languages, and the test trees that are kept out of it."
    script:
      - "python -m projects.data.get_data assets --sources projects/data/sources/world.json --modules=jieba,sudachipy --data-folder=${vars.data_folder}"
    deps: ["projects/data/sources/world.json"]
    outputs: ["assets/ud_more", "assets/raw_world"]

  - name: ship-world-scorer
    help: "Remake the XLM-R span scorer in the package. It needs jieba and spacy[ja]."
    script:
      - "python -m projects.recipes.xx_xlm_roberta_base assets outputs/store spacy_headsup/data/xx/xlm-roberta-base.safetensors"
    deps: ["assets", "spacy_headsup/data/en/roberta-base.safetensors"]
    outputs: ["spacy_headsup/data/xx/xlm-roberta-base.safetensors"]

  - name: unseen-languages
    help: "Train that scorer without three languages, and score it on them."
    script:
      - "python -m projects.recipes.xx_xlm_roberta_base assets outputs/store outputs/languages/unseen.safetensors --without ar,de,tr"
      - "python -m projects.reports.languages assets outputs/store outputs/languages/unseen.md --scorer outputs/languages/unseen.safetensors --only ar,de,tr --no-fit"
    deps: ["assets", "spacy_headsup/data/en/roberta-base.safetensors"]
    outputs: ["outputs/languages/unseen.md"]

  - name: fitted-languages
    help: "Score the shipped XLM-R scorer before and after fit on each language's raw text."
    script:
      - "python -m projects.reports.languages assets outputs/store outputs/languages/fitted.md"
    deps: ["assets", "spacy_headsup/data"]
    outputs: ["outputs/languages/fitted.md"]

  - name: labels-data
    help: "Get the rest of MASC and GUM, and a peer's parses of MCTB."
    script:
      - "python -m projects.data.get_data assets --sources projects/data/sources/english.json --data-folder=${vars.data_folder}"
    deps: ["projects/data/sources/english.json"]
    outputs: ["assets/en_masc_full", "assets/en_gum_silver_more", "assets/en_mctb/peer"]

  - name: everyday
    help: "Score the English trees beside a BERT parser's, the roles beside spaCy's, and the dependencies."
    script:
      - "python -m projects.reports.everyday domains assets outputs/labels/domains.md"
      - "python -m projects.reports.everyday roles assets outputs/labels/roles.md"
      - "python -m projects.reports.everyday dependencies assets outputs/labels/dependencies.md"
    deps: ["assets", "spacy_headsup/data"]
    outputs: ["outputs/labels/domains.md", "outputs/labels/roles.md", "outputs/labels/dependencies.md"]

  - name: ship-labels
    help: "Remake the English labeller and the labelled small model in the package."
    script:
      - "python -m projects.recipes.labels_en_roberta_base assets outputs/store spacy_headsup/data/labels/en-roberta-base.safetensors"
      - "python -m projects.recipes.small_en_labels assets outputs/store spacy_headsup/data/small/en-labels.safetensors"
    deps: ["assets"]
    outputs: ["spacy_headsup/data/labels/en-roberta-base.safetensors", "spacy_headsup/data/small/en-labels.safetensors"]

  - name: multilingual-data
    help: "Get more of Universal Dependencies, and raw text in 60 languages."
    script:
      - "python -m projects.data.get_data assets --sources projects/data/sources/world.json --modules=jieba,pyvi,sudachipy --data-folder=${vars.data_folder}"
    deps: ["projects/data/sources/world.json"]
    outputs: ["assets/ud_more", "assets/raw_world"]

  - name: ship-world-labeller
    help: "Remake the multilingual labeller in the package. It needs jieba, pyvi and spacy[ja]."
    script:
      - "python -m projects.recipes.labels_xx_xlm_roberta_base assets outputs/store spacy_headsup/data/labels/xx-xlm-roberta-base.safetensors"
    deps: ["assets"]
    outputs: ["spacy_headsup/data/labels/xx-xlm-roberta-base.safetensors"]

  - name: ship-world-small
    help: "Remake the multilingual small model in the package. It needs the same segmenters."
    script:
      - "python -m projects.recipes.small_xx_labels assets outputs/store spacy_headsup/data/small/xx-labels.safetensors"
    deps: ["assets"]
    outputs: ["spacy_headsup/data/small/xx-labels.safetensors"]

  - name: score-multilingual
    help: "Score both in each language, from raw text and on gold words, and beside spaCy's pipelines. This is supervised."
    script:
      - "python -m projects.reports.multilingual languages assets outputs/store outputs/multilingual/languages.md"
      - "python -m projects.reports.multilingual peers assets outputs/multilingual/peers.md"
    deps: ["assets/ud", "assets/ud_more", "spacy_headsup/data"]
    outputs: ["outputs/multilingual/languages.md", "outputs/multilingual/peers.md"]

  - name: bracketed
    help: "Score both against four treebanks that people bracketed. This is supervised."
    script:
      - "python -m projects.reports.bracketed assets outputs/store outputs/multilingual/bracketed.md"
    deps: ["assets/fr_sequoia", "assets/id_icon", "assets/ja_keyaki", "assets/is_icepahc", "spacy_headsup/data"]
    outputs: ["outputs/multilingual/bracketed.md"]

  - name: small-data
    help: "Get Wikipedia's text and ICON's training file, for the grammars, the small models and the language models."
    script:
      - "python -m projects.data.get_data assets --sources projects/data/sources/small.json --data-folder=${vars.data_folder}"
    deps: ["projects/data/sources/small.json", "projects/data/sources/wikipedia.digests"]
    outputs: ["assets/raw_wiki"]

  - name: ship-small
    help: "Remake the small English model without labels in the package."
    script:
      - "python -m projects.recipes.small_en assets outputs/store spacy_headsup/data/small/en.safetensors"
      - "python -m projects.recipes.en_words spacy_headsup/data/small/en.safetensors spacy_headsup/data/en/words.txt"
    deps: ["assets"]
    outputs: ["spacy_headsup/data/small/en.safetensors", "spacy_headsup/data/en/words.txt"]

  - name: score-small
    help: "Score the small models and int8, and distil a model for Indonesian."
    script:
      - "python -m projects.reports.small english assets outputs/small/english.md"
      - "python -m projects.reports.small indonesian assets outputs/store outputs/small/indonesian.md"
    deps: ["assets", "spacy_headsup/data"]
    outputs: ["outputs/small/english.md", "outputs/small/indonesian.md"]
