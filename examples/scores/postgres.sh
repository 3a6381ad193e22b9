#!/bin/sh
# Runs PostgreSQL on a database in the working folder, which it makes the first time.
set -eu
for bin in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin; do
	PATH=$bin:$PATH
done
if [ ! -d data ]; then
	rm -rf fresh # of a run that was killed here
	initdb --pgdata fresh --username game --auth trust --locale C --encoding UTF8 --no-sync --no-instructions
	echo "host all game all trust" >>fresh/pg_hba.conf
	sync # or a power cut could leave a database with empty files
	mv fresh data
fi
# A killed server leaves its pid, which another process may have by now.
rm -f data/postmaster.pid
exec postgres -D data -c listen_addresses='*' -c unix_socket_directories= -c shared_buffers=16MB
