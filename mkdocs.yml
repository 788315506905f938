site_name: spacy-eco
site_description: Order-sensitive phrase vectors for spaCy and gensim
site_dir: build/site
strict: true
# Links end in .html, so that the site can be opened from disk as well as from a server.
use_directory_urls: false
exclude_docs: /scripts/
watch: [README.md, gensim_eco, spacy_eco]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # Web fonts would be loaded from another host.
  palette:
    primary: teal
    accent: teal
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - toc.integrate

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

hooks:
  - docs/scripts/command_reference.py
  - docs/scripts/outside_files.py

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            allow_inspection: false
            extensions: [docs/scripts/constant_defaults.py, docs/scripts/doctest_blocks.py]
            preload_modules: [gensim_eco]
            docstring_options:
              # A result is described in one paragraph.
              returns_multiple_items: false
              # Related arguments are described together, as in "a, b: two phrases".
              warn_missing_types: false
              warn_unknown_params: false
            docstring_section_style: list
            filters:
              - "!^_"
              # These serve our own modules, or are steps of gensim's build_vocab.
              - "!^(check_storable|contents|from_contents|from_store|predecessor)$"
              - "!^(counts|expandos|fill_lookup|warn_if_unfinished)$"
              - "!^(create_binary_tree|make_cum_table|init_weights|update_weights)$"
            inherited_members: true
            line_length: 90
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: true
            show_source: false

nav:
  - Home: index.md
  - tutorial.md
  - Jobs:
      - matching.md
      - tables.md
      - match-command.md
      - linking.md
      - keyphrases.md
      - classifying.md
      - search.md
      - languages.md
  - Using a model:
      - spacy.md
      - phrases.md
      - models.md
      - commands.md
      - storage.md
  - Making a model:
      - teaching.md
      - training.md
      - gensim.md
      - siamese.md
      - evaluation.md
  - Figures:
      - quality.md
      - speed.md
      - papers.md
  - Reference:
      - reference/commands.md
      - reference/matching.md
      - reference/spacy.md
      - reference/vectors.md
      - reference/training.md
      - reference/evaluation.md
      - glossary.md
  - The project:
      - upgrading.md
      - development.md
