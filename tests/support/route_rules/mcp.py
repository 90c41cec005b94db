"""MCP has one route for all its tools, so test_mcp.py walks the tools."""

WALKED_ELSEWHERE = {"POST /mcp", "POST ~/mcp"}
