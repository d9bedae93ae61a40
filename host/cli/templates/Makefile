CFLAGS ?= -O2 -g -Wall -Wextra

@LIBRARY@: @NAME@.c passloom.h
	$(CC) $(CFLAGS) -shared -fPIC -fvisibility=hidden $< -o $@.new && mv $@.new $@
