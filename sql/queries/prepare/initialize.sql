-- The database is temporary, so checkpoints would only cost time.
set enable_progress_bar = false;
set checkpoint_threshold = '1TB';
pragma disable_checkpoint_on_shutdown;
create schema core;
create schema cutline_sources
