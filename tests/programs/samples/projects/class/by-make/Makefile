player: a.c
	cc -o player a.c
