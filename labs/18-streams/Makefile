include ../lab.mk
