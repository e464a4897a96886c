# The manual as a searchable site. `scripts/site` builds it.
site_name: isomix
site_dir: target/site
use_directory_urls: false
theme: { name: readthedocs, highlightjs: false }
extra_css: [site.css]
hooks: [scripts/site_hooks.py]
validation: { omitted_files: warn, anchors: warn }
nav:
  - Start: [index.md, install.md, first-study.md, r.md, python.md, browser.md, coming-from.md]
  - Your field: [fields/diet.md, fields/food-web.md, fields/nitrate.md, fields/sediment.md, fields/archaeology.md]
  - Results: [results.md, warnings.md, figures.md, limits.md]
  - Reference: [input.md, formulas.md, planning.md, validation.md, output.md, batches.md, reference.md, model.md, sampler.md]
  - Evidence: [evidence.md, speed.md, speed-commands.md]
  - Contributing: [architecture.md, fuzzing.md]
