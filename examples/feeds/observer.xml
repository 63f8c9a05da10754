<?xml version="1.0" encoding="UTF-8"?>
<!-- Fictional and model-written, for docs/walkthrough.md. -->
<rss version="2.0">
  <channel>
    <title>Vale Observer</title>
    <link>https://observer.example/</link>
    <description>Fictional news</description>
    <item>
      <title>Ospreys nest at Millbeck for the first time</title>
      <link>https://observer.example/2025/ospreys</link>
      <guid isPermaLink="false">ospreys</guid>
      <pubDate>Mon, 07 Apr 2025 10:05:00 GMT</pubDate>
      <description>A pair of ospreys has built a nest beside Millbeck reservoir, where wardens put up a platform six years ago.</description>
    </item>
    <item>
      <title>Denholm schools to close as teachers strike over pay</title>
      <link>https://observer.example/2025/schools-close</link>
      <guid isPermaLink="false">schools-close</guid>
      <pubDate>Mon, 07 Apr 2025 09:40:00 GMT</pubDate>
      <description>Forty schools in Denholm will close for three days next month when teachers strike over pay, the council said.</description>
    </item>
    <item>
      <title>Grounded ferry Marigold leaks diesel off Port Selby</title>
      <link>https://observer.example/2025/marigold-leak</link>
      <guid isPermaLink="false">marigold-leak</guid>
      <pubDate>Mon, 07 Apr 2025 09:15:00 GMT</pubDate>
      <description>Diesel is leaking from the ferry Marigold, which ran aground near Port Selby. The coastguard has laid booms around the hull.</description>
    </item>
  </channel>
</rss>
