<?xml version="1.0" encoding="UTF-8"?>
<!-- Fictional and model-written, for docs/walkthrough.md. -->
<rss version="2.0">
  <channel>
    <title>Meridian Wire</title>
    <link>https://meridian.example/</link>
    <description>Fictional news</description>
    <item>
      <title>Lifeboats rescue passengers from grounded ferry Marigold</title>
      <link>https://meridian.example/2025/ferry-rescue</link>
      <guid isPermaLink="false">ferry-rescue</guid>
      <pubDate>Mon, 07 Apr 2025 08:30:00 GMT</pubDate>
      <description>Lifeboats took all 212 passengers off the ferry Marigold, which ran aground in fog near Port Selby, the coastguard said.</description>
    </item>
    <item>
      <title>Denholm teachers vote to strike over pay</title>
      <link>https://meridian.example/2025/teachers-strike</link>
      <guid isPermaLink="false">teachers-strike</guid>
      <pubDate>Mon, 07 Apr 2025 07:00:00 GMT</pubDate>
      <description>Teachers in Denholm voted to strike for three days next month after the council refused to improve its pay offer.</description>
    </item>
    <item>
      <title>Ferry Marigold runs aground near Port Selby</title>
      <link>https://meridian.example/2025/ferry-aground</link>
      <guid isPermaLink="false">ferry-aground</guid>
      <pubDate>Mon, 07 Apr 2025 06:10:00 GMT</pubDate>
      <description>The ferry Marigold ran aground in thick fog near Port Selby on Monday with 212 passengers on board, the coastguard said.</description>
    </item>
  </channel>
</rss>
