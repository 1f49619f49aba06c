# StarPU's package has its version in its name, such as starpumpi-1.4.
STARPU = $(lastword $(sort $(filter starpumpi-%, $(shell pkg-config --list-package-names))))

tiles: tiles.c
	mpicc -O2 -Wall -Werror $< $(shell pkg-config --cflags --libs $(STARPU) OpenCL) -o $@
