#pragma once
enum { AT_HWCAP = 16 };

unsigned long getauxval(unsigned long);
