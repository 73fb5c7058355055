-- Makes the session read-only, and fixes the text of dates and floats. A scan starts at the first row, and runs in
-- one process, so that an unchanged table gives its rows in the same order.
set session characteristics as transaction read only;
set datestyle = iso;
set extra_float_digits = 1;
set synchronize_seqscans = off;
set max_parallel_workers_per_gather = 0
