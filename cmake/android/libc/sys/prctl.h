#pragma once
enum { PR_SET_NAME = 15 };

int prctl(int, ...);
